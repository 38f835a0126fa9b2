"""Comparing what is stored or served now with what a release gave."""


def only(now, then, skip=()):
    """`now` without the keys that have been added since. Keys in `skip` need only be there."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {
            key: then[key] if key in skip else only(now[key], then[key], skip) for key in then if key in now
        }
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return [only(*pair, skip) for pair in zip(now, then, strict=True)]
    return now
