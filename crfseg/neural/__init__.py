"""The Bi-LSTM-CRF backend, after Han et al., in plain NumPy."""
