"""The contracts of libbec's steps, by the name of the C function. A kernel's is `kernel/NAME`."""

from taucheck.proofs.whole.contracts import curve, der, field, keys, loops, multiword, recoding, scalar

CONTRACTS = {
    name: contract
    for module in (field, loops, multiword, scalar, recoding, curve, keys, der)
    for name, contract in module.CONTRACTS.items()
}
