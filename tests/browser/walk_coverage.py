"""Which controls the walk has seen and used, and so which one it should use next."""

import re
from collections import Counter, defaultdict


def _key(place, control):
    """Labels that differ only in their numbers, such as "Use ρ = 0.2", are one control's."""
    label = re.sub(r"(?<![\w-])−?\d[\d.,]*(e[−+]?\d+)?", "#", control.id)
    return "The browser" if control.role == "browser" else place, label


def _is_tool(key):
    """Every chart has the same eight tools, which would crowd out the other controls."""
    return key[1].startswith("button chart-")


class Coverage:
    def __init__(self):
        self.uses = Counter()  # of every control that has been seen
        self._misses = Counter()  # tries at which it was out of reach
        self._leads_to = defaultdict(set)  # the controls that one has brought up
        self._idle = set()  # those whose last use changed no value

    def see(self, place, controls):
        """Note these controls, and return their keys."""
        keys = {_key(place, x) for x in controls if x.usable}
        self.uses.update(dict.fromkeys(keys, 0))
        return keys

    def note_use(self, place, control, brought_up, is_idle):
        key = _key(place, control)
        self.uses[key] += 1
        self._leads_to[key] |= brought_up
        self._idle = self._idle | {key} if is_idle else self._idle - {key}

    def note_miss(self, place, control):
        self._misses[_key(place, control)] += 1

    def _is_new(self, key):
        return not self.uses[key] and self._misses[key] < 2

    def has_news(self, keys):
        return any(self._is_new(key) and not _is_tool(key) for key in keys)

    def weigh(self, place, control, brought_up):
        """A new control comes first, and then one that leads to a new one."""
        key = _key(place, control)
        if self._is_new(key):
            return 10 if _is_tool(key) else 1000 if key in brought_up else 30
        if self.has_news(self._leads_to[key]):
            return 10
        weight = (0.3 if key in self._idle else 3) / (self.uses[key] + self._misses[key])
        return 30 * weight if key in brought_up else weight

    def list_unused(self):
        """The labels of the controls that were seen and never used, by place."""
        unused = defaultdict(list)
        for place, label in sorted(key for key, count in self.uses.items() if not count):
            unused[place].append(label)
        return unused
