"""The study of Hu et al., npj Comput. Mater. 6, 25 (2020), on the reference dataset."""
