"""Layers in which every node of a graph hears from its neighbours.

Each takes `nodes` X, shape (glasses, nodes, width), and a weighted `adjacency` A, shape
(glasses, nodes, nodes), and returns new nodes of the same shape. D holds the sums of A's rows,
raised to 1 where they are less. Model files store the layers' attribute names.
"""

from typing import Any

from mdgen.extras import import_extra

torch: Any = import_extra("torch", "chalcogenides")


class GraphConvolution(torch.nn.Module):
    """A X W₁ + b + X W₂ (Morris et al., AAAI 2019, arXiv:1810.02244)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.lin_rel = torch.nn.Linear(width, width)
        self.lin_root = torch.nn.Linear(width, width, bias=False)

    def forward(self, nodes: Any, adjacency: Any) -> Any:
        return self.lin_rel(adjacency @ nodes) + self.lin_root(nodes)


class GraphSAGE(torch.nn.Module):
    """D⁻¹ A X W₁ + X W₂ + b (Hamilton, Ying and Leskovec, NeurIPS 2017, arXiv:1706.02216)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.lin_rel = torch.nn.Linear(width, width, bias=False)
        self.lin_root = torch.nn.Linear(width, width)

    def forward(self, nodes: Any, adjacency: Any) -> Any:
        return self.lin_rel(adjacency @ nodes / _degrees(adjacency)) + self.lin_root(nodes)


class GCN(torch.nn.Module):
    """D^(-1/2) A D^(-1/2) X W + b (Kipf and Welling, ICLR 2017, arXiv:1609.02907).

    It adds no loops to A: a glass's graph has its own, and more would give padding a weight.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.lin = torch.nn.Linear(width, width)
        torch.nn.init.xavier_uniform_(self.lin.weight)
        torch.nn.init.zeros_(self.lin.bias)

    def forward(self, nodes: Any, adjacency: Any) -> Any:
        scale = _degrees(adjacency).rsqrt()
        return self.lin(scale * (adjacency @ (scale * nodes)))


def _degrees(adjacency: Any) -> Any:
    return adjacency.sum(2, keepdim=True).clamp(min=1)
