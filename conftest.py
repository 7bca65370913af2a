"""What every folder's tests share."""

# pytest names a test module after its path, and would register the folder `sage/` under SageMath's name.
import sage  # noqa: F401
