"""The network and the features of a trained policy."""
