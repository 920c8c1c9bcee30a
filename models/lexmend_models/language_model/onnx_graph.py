"""A small writer of ONNX graphs, used only when the language model is converted."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

_RUNTIME_DOMAIN = "com.microsoft"  # onnxruntime's fused operators


class Graph:
    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def add(self, operator: str, *inputs: str | NDArray[Any], fused: bool = False, **attributes: Any) -> str:
        """Append a node and return its output's name. An array among the inputs is a constant."""
        names = [value if isinstance(value, str) else self._add_constant(value) for value in inputs]
        output = f"{operator}_{len(self._nodes)}"
        domain = _RUNTIME_DOMAIN if fused else None
        self._nodes.append(helper.make_node(operator, names, [output], domain=domain, **attributes))
        return output

    def serialize(self, inputs: Mapping[str, type[np.generic]], outputs: Sequence[str]) -> bytes:
        def describe_value(name: str, dtype: type[np.generic]) -> onnx.ValueInfoProto:
            return helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(dtype)), None)

        graph = helper.make_graph(
            self._nodes,
            "lexmend",
            [describe_value(name, dtype) for name, dtype in inputs.items()],
            [describe_value(name, np.float32) for name in outputs],
            self._constants,
        )
        opsets = [helper.make_opsetid("", 18), helper.make_opsetid(_RUNTIME_DOMAIN, 1)]
        return bytes(helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString())

    def _add_constant(self, array: NDArray[Any]) -> str:
        self._constants.append(numpy_helper.from_array(array, f"constant_{len(self._constants)}"))
        return self._constants[-1].name
