"""What a phone can ask for: a class for each tap, and its name in `POST /tap/NAME`.

Most are a `SheetTap`, which changes a draft of the scoresheet and does no I/O. Those in `controls.py` work the history
or the launcher, so `tap_dispatcher.py` carries them out. Read `base.py` first, and then `scoring.py`.
"""

from collections.abc import Mapping

from launcher.table.match.taps import controls, dealing, debts, players, scoring
from launcher.table.match.taps.base import SheetTap

AnyTap = SheetTap | players.StartMatch | controls.ControlTap

TAPS: Mapping[str, type[AnyTap]] = {
    "start": players.StartMatch,
    "add_player": players.AddPlayer,
    "remove_player": players.RemovePlayer,
    "rename_player": players.RenamePlayer,
    "reseat": players.Reseat,
    "choose_dealer": dealing.ChooseDealer,
    "deal": dealing.StartDeal,
    "dealt_by_hand": dealing.DealtByHand,
    "redeal": dealing.Redeal,
    "pause": controls.PauseThrow,
    "resume": dealing.ResumeThrow,
    "take_cards": dealing.TakeCards,
    "put_back": dealing.PutCardsBack,
    "force": debts.Force,
    "already_pressed": debts.AlreadyPressed,
    "cancel": debts.CancelDebt,
    "other_way_round": debts.OtherWay,
    "end_round": scoring.EndRound,
    "keep_playing": scoring.KeepPlaying,
    "went_out": scoring.WentOut,
    "begin_hand": scoring.BeginHand,
    "add_card": scoring.AddCard,
    "remove_card": scoring.RemoveCard,
    "type_points": scoring.TypePoints,
    "finish_hand": scoring.FinishHand,
    "score": scoring.ScoreRound,
    "undo_step": controls.Undo,
    "redo_step": controls.Redo,
    "remove_past": controls.RemovePast,
    "restore_past": controls.RestorePast,
    "load": controls.SetGauge,
    "odds": controls.ChooseOdds,
    "seen_to": controls.SeenTo,
    "sim": controls.WorkSimulator,
}
