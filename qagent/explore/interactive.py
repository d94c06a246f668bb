"""Exploring with a person or a host agent, who gives the steps. What was done can be saved as a flow."""

import contextlib
import re
from collections.abc import AsyncIterator, Callable
from typing import NamedTuple

from qagent.author.recorder import Recorded, StepRecorder, keep_secrets
from qagent.config.load import load_config
from qagent.config.model import Config
from qagent.config.read.sentences import reaches_beyond_page
from qagent.core.errors import QAgentError
from qagent.core.flow import Step
from qagent.explore.episode import STEP_ERRORS, Episode, Halt, named, open_episode
from qagent.explore.forms import sound_value
from qagent.explore.journeys import ONLY_THE_PAGE, as_flow, by_what_is_new, compiled
from qagent.explore.personas.submitting import forms_on
from qagent.explore.runner import Brief, open_setup
from qagent.explore.site_map import controls_of, label_of
from qagent.learn.apply import accept_proposal, free_name
from qagent.resolve.page import Page
from qagent.run.context import RunContext
from qagent.run.discover.live import Live
from qagent.run.options import Options

_MOST_SUGGESTED = 8


class SaveResult(NamedTuple):
    saved: bool
    message: str


class Interactive:
    def __init__(self, context: RunContext, episode: Episode, heard: Callable[[str], None]) -> None:
        self._context, self._episode, self._heard = context, episode, heard
        self._live = Live(episode.discovery, context.options.resolvers.for_flow())
        self._secrets: dict[str, str] = {}
        self._recorder = StepRecorder(episode.session, self._noted, heard, self._secrets)
        self._before: Page | None = None
        self.steps: list[Step] = []

    async def begin(self) -> None:
        episode = self._episode
        await (episode.log_in() if episode.setup.role else episode.session.switch_to(""))
        await self._recorder.turn(True)

    def _noted(self, recorded: Recorded) -> None:
        """Typing in a field is told of once, and not at each key."""
        self.steps[len(self.steps) - recorded.replaces :] = [Step(recorded.sentence)]
        if not recorded.sentence.startswith("type ") or not recorded.replaces:
            self._heard(re.sub(r"^type .* into (?=the )", "typing into ", recorded.sentence))

    async def do(self, sentence: str) -> str:
        """Perform a step in plain words, and say how it went. Only one that passes is kept."""
        # Saved as it is, the sentence would be read as that step when the config loads.
        if reaches_beyond_page(sentence):
            return f"Not done: {ONLY_THE_PAGE}"
        episode, step = self._episode, Step(sentence)
        self._before = getattr(episode, "page", None)
        try:
            async with self._recorder.paused():
                done = (await self._live.step(step, None)).step
        except STEP_ERRORS as error:
            episode.setup.action_log({"persona": "person", "step": sentence, "outcome": str(error)})
            return self._context.site.redactor.text(f"Not done: {error}")
        episode.setup.action_log({"persona": "person", "step": sentence, "outcome": "done"})
        self.steps.append(step)
        return f"Done, read as: {done.interpreted}" if done.interpreted else "Done."

    async def suggestions(self) -> list[str]:
        """What looks wrong on the page, and steps that could come next."""
        episode = self._episode
        episode.suspects.clear()
        with contextlib.suppress(Halt):
            await episode.look()
        lines = [f"Suspect: {one.title}: {one.text}" for one in episode.suspects]
        journey = self._before and by_what_is_new("", "step", episode, self._before)
        steps = [journey.steps[-1].intent] if journey else []
        fields = [
            field
            for form in forms_on(episode, episode.page)
            for field in form.texts
            if label_of(field) and not field.value
        ]
        steps += [f'fill {named(field)} with "{sound_value(field)}"' for field in fields[:3]]
        controls = sorted((one for one in controls_of(episode.page) if label_of(one.node)), key=lambda one: one.shared)
        steps += [f"click {named(one.node)}" for one in controls]
        return lines + [f"Try: {step}" for step in steps[:_MOST_SUGGESTED]]

    async def save(self, name: str) -> SaveResult:
        """Compile the steps so far, in a context of their own, and add them to the config."""
        if not any(step.with_claim_apart().expectation for step in self.steps):
            return SaveResult(False, 'Not saved: the flow checks nothing. Add a step such as: verify "Saved" is shown')
        config = load_config(self._context.config.path, url=self._context.site.url)
        flow = as_flow(free_name(config, name), self._episode.role, self.steps)
        await self._recorder.catch_up()
        proposals, problems = await compiled(self._context, [flow], most=1)
        if not proposals:
            return SaveResult(False, f"Not saved, since it does not pass from the start: {problems[0]}")
        keep_secrets(config.folder, flow, self._secrets)
        return SaveResult(True, f'Saved and compiled "{accept_proposal(config, proposals[0])}".')


@contextlib.asynccontextmanager
async def interactive(
    config: Config, brief: Brief, options: Options, heard: Callable[[str], None]
) -> AsyncIterator[Interactive]:
    async with (
        open_setup(config, brief, options) as (context, setup),
        context.launcher.worker() as worker,
        open_episode(setup, worker, "person", fresh=True) as episode,
    ):
        shared = Interactive(context, episode, heard)
        try:
            await shared.begin()
        except STEP_ERRORS as error:
            raise QAgentError(context.site.redactor.text(f"The app could not be opened: {error}")) from None
        yield shared
