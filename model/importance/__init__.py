"""The computation layer. Each formula is written once, over snapshots; docs/methods.md lists them."""
