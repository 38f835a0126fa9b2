from launcher.protocol.cues import EVERY_CUE
from launcher.sounds.builtin import builtin_path
from launcher.sounds.sound import to_wav
from scripts.synthesiser.scores import synthesise

for cue in EVERY_CUE:
    builtin_path(cue).write_bytes(to_wav(synthesise(cue)))
