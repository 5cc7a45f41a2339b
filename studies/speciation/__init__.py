"""The comparisons of Bødker et al., npj Comput. Mater. 8, 192 (2022), on NMR and on MD."""
