"""Runs a match: deals, asks whoever is next, works the launcher and tells the table."""

from collections.abc import Collection
from enum import Enum, auto

from rich.rule import Rule
from rich.text import Text

from launcher.commands.play import wording
from launcher.commands.play.draws import Draws
from launcher.commands.play.people import People
from launcher.commands.play.screen import GameScreen
from launcher.common.text import count
from launcher.game import Bot, Deal, Draw, Match, Play, Press, Round


class WhoPresses(Enum):
    """What makes a person's presses."""

    GAME = auto()
    ENTER = auto()
    BUTTON = auto()


class Host:
    def __init__(
        self,
        match: Match,
        people: Collection[int],
        bot: Bot,
        draws: Draws,
        screen: GameScreen,
        *,
        presses: WhoPresses,
    ) -> None:
        self._match = match
        self._people = People(screen, people, draws.ask_or_press if presses is WhoPresses.BUTTON else None)
        self._viewer = min(people) if len(people) == 1 else None  # on a shared screen, draws stay hidden
        self._bot = bot
        self._bot_seats = [seat for seat in range(len(match.names)) if seat not in people]
        self._draws = draws
        self._screen = screen
        self._presses = presses
        self._agreed: Press | Deal | None = None  # its player has asked for this launch already
        self._told = 0

    def play(self) -> None:
        match, screen = self._match, self._screen
        while match.winner is None:
            if match.rounds and self._people.seats:
                screen.ask("Enter deals the next round")
            table, self._told = match.deal(), 0
            screen.tell(Rule(f"Round {len(match.rounds)}", style="dim"))
            self._tell(table)
            while table.winner is None:
                if table.launch:
                    self._launch(table)
                else:
                    self._turn(table)
            screen.tell(wording.scoreboard(match))
        screen.tell(Text(f"{match.winner} won the match in {count(len(match.rounds), 'round')}!", "bold"))

    def _launch(self, table: Round) -> None:
        launch = table.launch
        assert launch
        own = isinstance(launch, Press) and launch.player in self._people.seats
        by_button, name = own and self._presses is WhoPresses.BUTTON, table.names[launch.player]
        if by_button:
            if not self._draws.early:
                self._screen.warn(f"{name}: press the launcher's button{wording.how_often(launch)}.")
        elif own and self._presses is WhoPresses.ENTER and launch is not self._agreed:
            self._screen.confirm(f"{name} must press the launcher: Enter")
            self._agreed = launch
        else:
            self._screen.pause()
        self._draws.serve(table, by_button=by_button)
        self._tell(table)

    def _turn(self, table: Round) -> None:
        if table.turn in self._people.seats:
            move = self._people.take_turn(table)
            self._agreed = table.launch if isinstance(move, Draw) else None
        else:
            move = self._bot.move(table)
            if isinstance(move, Play):
                self._screen.pause()
            table.make(move)
        self._tell(table)
        if isinstance(move, Play):
            self._people.react(table, move)
            for reaction in self._bot.react(table, move, self._bot_seats):
                table.make(reaction)
            self._tell(table)

    def _tell(self, table: Round) -> None:
        events, self._told = table.log[self._told :], len(table.log)
        for event in events:
            if event.name == "loaded":
                self._draws.restock()
            if not self._screen.quiet and (line := wording.story(table, event, self._viewer)):
                self._screen.tell(line)
            if event.name == "text" and self._people.seats:
                self._screen.ask("Do as it says, then Enter")
