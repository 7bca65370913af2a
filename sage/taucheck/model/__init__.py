"""The executable specification: SageMath's definitions, and the papers' algorithms checked against them."""
