"""The passes that Numba runs on each function that an entry point reaches."""

from typing import Any

from numba.core import untyped_passes
from numba.core.compiler import Compiler
from numba.core.compiler_machinery import FunctionPass, register_pass


@register_pass(mutates_CFG=False, analysis_only=False)
class _LiftLambdas(FunctionPass):
    _name = "uno_sim_lambdas"

    def __init__(self) -> None:
        FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        from uno_sim.jit.backend import lambdas  # which needs the class below

        lambdas.lift(state)
        return True


class HelperCompiler(Compiler):
    manager: Any = None  # the class that runs the passes, if it is not Numba's: see `shortcuts`

    def define_pipelines(self) -> list[Any]:
        (passes,) = super().define_pipelines()
        passes.__class__ = self.manager or type(passes)
        function = self.state.func_id.func
        has_lambda = "<lambda>" in [getattr(c, "co_name", "") for c in function.__code__.co_consts]
        if (has_lambda and hasattr(function, "is_dialect")) or hasattr(function, "is_lifted"):
            passes.add_pass_after(_LiftLambdas, untyped_passes.FixupArgs)
            passes.finalize()
        return [passes]
