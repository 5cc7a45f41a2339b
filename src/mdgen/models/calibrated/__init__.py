"""The model for real glasses: the MD-trained one, plus residuals learned from measurements."""
