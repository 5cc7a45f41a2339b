"""What predicts a glass: descriptors, training, validation, model files and screening."""
