"""Who answers and who grades in one run, and what the folder records of them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from vic_graph.answers.schemas import ResponseSchema
from vic_graph.errors import VicInputError
from vic_graph.evaluation.questions import RULES_VERSION, Scorer
from vic_graph.evaluation.runs.fingerprints import fingerprint
from vic_graph.evaluation.runs.manifest import Manifest, digest
from vic_graph.evaluation.runs.methods import GraphMethod, Method, definition_of
from vic_graph.evaluation.runs.models import sampling
from vic_graph.evaluation.runs.prices import is_priced
from vic_graph.evaluation.runs.targets import AgentServer, LocalGraph, Router, aliases_in
from vic_graph.models import (
    ModelHandle,
    ModelLike,
    aliases_from_environment,
    handle_for,
    load_models,
)
from vic_graph.settings import VicSettings
from vic_graph.strategies import most_calls


class Setup:
    def __init__(
        self,
        methods: Mapping[str, Method],
        settings: VicSettings,
        *,
        model: ModelLike | None,
        planner: ModelLike | None,
        models: Mapping[str, ModelLike] | None,
        judge: ModelLike | None,
        scorer: Scorer | None,
        router: str | Path | Router | None,
        response_format: Any,
        server: str | None,
    ) -> None:
        self.graph_methods = [each for each in methods.values() if isinstance(each, GraphMethod)]
        if server is not None:
            _refuse_beside_server(model=model, planner=planner, models=models, router=router)
        if router is not None and all(m.settings.strategy != "auto" for m in self.graph_methods):
            raise VicInputError("--router serves the auto method. Add auto to --methods.")
        if scorer is not None and (judge is not None or not callable(scorer)):
            raise VicInputError(
                "A scorer is a function that replaces both the rules and the judge."
            )

        response_format = settings.response_schema if response_format is None else response_format
        self.schema = None if response_format is None else ResponseSchema(response_format)
        self._json_schema = self.schema.json_schema if self.schema else None
        aliases = aliases_from_environment() if models is None else models
        self.target: LocalGraph | AgentServer | None = None
        if self.graph_methods and server is not None:
            self.target = AgentServer(server, self._json_schema)
        elif self.graph_methods:
            self.target = LocalGraph(load_models(model, planner, aliases), router, response_format)
        judge = aliases.get(judge, judge) if isinstance(judge, str) else judge
        self.judge = None if judge is None else handle_for(judge)

        self.methods, self._settings, self._scorer = methods, settings, scorer
        self._local = self.target if isinstance(self.target, LocalGraph) else None
        self._definitions = {name: self._define(each) for name, each in methods.items()}
        own = [each for each in methods.values() if not isinstance(each, GraphMethod)]
        code = filter(None, [*own, scorer, router if callable(router) else None])
        self._code = {fingerprint(each): each for each in code}

        used = list(filter(None, map(self.models_of, self.graph_methods)))
        self.embedded = any(each["model"].profile.embedded for each in used)
        self.handles = [handle for each in used for handle in each.values()]
        self.handles += [self.judge] if self.judge else []
        # Now, or loading the prices would count in the first method's seconds.
        self._unpriced = [
            each.name
            for each in self.handles
            if not (each.profile.embedded or is_priced(each.name))
        ]

    def models_of(self, method: GraphMethod) -> dict[str, ModelHandle]:
        """The models that a method may call, by role. A server's are not known."""
        return self._local.models_of(method) if self._local else {}

    def most_calls(self, method: Method) -> int:
        """The user's own code is taken to need as many as `vic`. The caps hold either way."""
        settings = method.settings if isinstance(method, GraphMethod) else VicSettings()
        return most_calls(settings.model_copy(update={"response_schema": self._json_schema}))

    def manifest(self, benchmark: str, seed: int, repeats: int) -> Manifest:
        roles = self.roles()
        names = {role: handle.name for role, handle in roles.items()}
        aliases = aliases_in(self.graph_methods)
        prompts = {
            n: f.default for n, f in VicSettings.model_fields.items() if n.endswith("_prompt")
        }
        base = GraphMethod(self._settings.model_copy(update={"strategy": "direct"}))
        return Manifest(
            benchmark=benchmark,
            seed=seed,
            server=isinstance(self.target, AgentServer) if self.target else None,
            model=names.get("model"),
            planner=names.get("planner"),
            judge=names.get("judge"),
            aliases={a: self._local.models.choose(a).name for a in aliases} if self._local else {},
            scorer=None if self._scorer is None else fingerprint(self._scorer),
            rules=RULES_VERSION,
            sampling={k: v for each in roles.items() for k, v in sampling(*each).items()},
            response_format=self._json_schema,
            settings=self.target.define(base) if self.target else definition_of(self._settings),
            default_prompts={name: digest(text) for name, text in prompts.items()},
            methods=list(self.methods),
            definitions=self._definitions,
            repeats=dict.fromkeys(self.methods, repeats),
        )

    def changed_code(self) -> dict[str, str]:
        """The fingerprint that each of the user's functions had at the start, and has now."""
        return {before: fingerprint(code) for before, code in self._code.items()}

    def check_prices(self) -> None:
        if self._unpriced:
            raise VicInputError(
                f"No price is known for {self._unpriced[0]}, so --max-dollars cannot be kept. "
                "Use --max-calls."
            )

    def roles(self) -> dict[str, ModelHandle]:
        models = self._local and self._local.models
        roles = {"model": models.model, "planner": models.planner} if models else {}
        return roles | ({"judge": self.judge} if self.judge else {})

    def _define(self, method: Method) -> dict[str, Any]:
        if not isinstance(method, GraphMethod):
            return {"function": fingerprint(method)}
        if method.settings.response_schema not in (None, self._json_schema):
            raise VicInputError("The methods share one schema. Give it as response_format.")
        assert self.target is not None
        return self.target.define(method)


def _refuse_beside_server(**flags: object) -> None:
    if given := [f"--{name}" for name, value in flags.items() if value is not None]:
        raise VicInputError(
            f"With --server, the server owns the models and the router. Drop {' and '.join(given)}."
        )
