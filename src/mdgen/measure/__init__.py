"""What is measured on a box of atoms: its relaxed density, stiffness, structure and order."""
