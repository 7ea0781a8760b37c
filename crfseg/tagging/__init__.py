"""What the backends share, from label schemes to the model file."""
