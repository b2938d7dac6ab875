"""Chooses versions: the current one of what is asked for, and the locked one of everything else that can stay.

A resolver left to itself keeps whichever versions it met first, and goes back through years of releases of the rest.
So each requested package is aimed at one version, and an aim is given up only when it is shown to be impossible.
"""

import platform
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from . import conflicts, pins
from .held import EXTRAS, HELD
from .pins import Pin
from .request import Need, PackageError, Request
from .uv import BuildError, ConflictError, Release, Uv, UvError

PROVIDER = "apache-airflow-providers-"
FAR = timedelta(days=365)
MOVED, WARNING = "# Moved: ", "# Warning: "

Solution = dict[str, Pin]


def resolve(uv: Uv, request: Request, below: list[Pin], inherited: Request | None = None) -> str:
    """What to install over the packages `below`, as a lock whose comments say what moved and what is not current.

    An extra image has the shared image's packages below it, and inherits the request that they were chosen for.
    """
    if request.settled:
        return request.kept
    return _Resolver(uv, request, below, inherited or Request()).lock() if request.needs or request.constraints else ""


class _Resolver:
    def __init__(self, uv: Uv, request: Request, below: list[Pin], inherited: Request) -> None:
        self.uv, self.below, self.kept = uv, below, pins.parse(request.kept)
        self.locked = pins.here(below)
        self.prefer = pins.over(below, self.kept)
        self.held = {name: pin for name, pin in self.locked.items() if name in HELD and name not in request.overridden}
        self.constraints = inherited.constraints + request.constraints
        self.bounds = [pin.exact for pin in self.held.values()] + [need.line for need in self.constraints]
        # Each commit, and the address that was asked for.
        self.asked: dict[str, str] = {}
        self.needs: dict[str, list[Need]] = {}
        for need in map(self._named, inherited.needs + request.needs):
            if any(pins.applies(Requirement(need.line).marker, machine) for machine in pins.MACHINES):
                self.needs.setdefault(canonicalize_name(Requirement(need.line).name), []).append(need)
        # All that is installed takes part, so that all of it still fits together.
        self.roots = [pin.exact if pin.url else pin.name for pin in self.locked.values()]
        self.roots += [line for line in EXTRAS if Requirement(line).name in self.locked]
        self.aims: dict[str, Version] = {}
        self.steadied: list[str] = []
        # For each aim that was given up, the requirements that it clashed with.
        self.yielded: dict[str, list[str]] = {}
        self.capped: set[str] = set()
        self.moved_for: dict[str, list[str]] = {}

    def lock(self) -> str:
        self._aim(list(self.needs))
        solution = self._fit()
        while providers := [it for it in self._new(solution) if it.startswith(PROVIDER) and it not in self.aims]:
            self._aim(providers)
            solution = self._fit()
        solution = self._put_back(self._freshen(solution))
        notes = [*self._moves(solution), *self._warnings(solution)]
        final = self.uv.solve(self._lines(), self._bounds(), solution.values(), hashes=True)
        there = {(pin.exact, machine) for pin in self.below for machine in pin.machines}
        changed = {pin.name for pin in final if any((pin.exact, it) not in there for it in pin.machines)}
        return "".join(f"{it}\n" for it in notes) + pins.render(self._sealed(it) for it in final if it.name in changed)

    def _named(self, need: Need) -> Need:
        """With its package's name, and a git branch replaced by the commit that it had when first resolved."""
        try:
            wanted = Requirement(need.line)
        except InvalidRequirement:
            wanted = None
        address = wanted.url if wanted else need.line
        if not address or (wanted and not address.startswith("git+")):
            return need
        try:
            pin = next((it for it in self.prefer if it.asked == address), None) or self.uv.identify(address)
        except UvError as error:
            raise PackageError(f"{need.where}: {address} cannot be fetched or built.\n{_end(error)}") from None
        wanted = wanted or Requirement(pin.name)
        wanted.url = pin.url
        if address.startswith("git+"):
            self.asked[pin.url] = address
        return replace(need, line=str(wanted))

    def _lines(self, names: Iterable[str] | None = None) -> list[str]:
        """A provider that was only pulled in has an aim and no line."""
        wanted = [need.line for name in (self.needs if names is None else names) for need in self.needs.get(name, [])]
        return wanted + self.roots

    def _bounds(self, aimed: Iterable[str] | None = None) -> list[str]:
        names = self.aims if aimed is None else [name for name in aimed if name in self.aims]
        return [*self.bounds, *self.steadied, *(f"{name}=={self.aims[name]}" for name in names)]

    def _solve(self, *more: str, prefer: Iterable[Pin]) -> Solution:
        return pins.here(self.uv.solve(self._lines(), [*self._bounds(), *more], prefer))

    def _new(self, solution: Solution) -> list[str]:
        return [name for name, pin in solution.items() if pin.version and name not in self.locked]

    def _wanted(self, name: str) -> list[Requirement]:
        found = (Requirement(need.line) for need in self.needs.get(name, []))
        return [it for it in found if pins.applies(it.marker, platform.machine())]

    def _newest(self, names: Iterable[str]) -> dict[str, Release]:
        """Within the team's own bounds."""
        lines = [line for name in names for line in ([it.line for it in self.needs.get(name, [])] or [name])]
        return self.uv.newest(lines, [need.line for need in self.constraints]) if lines else {}

    def _aim(self, names: list[str]) -> None:
        """At the version that the package already has, if that is allowed, and otherwise at the newest."""
        names = [it for it in names if not any(" @ " in n.line or "_machine" in n.line for n in self.needs.get(it, []))]
        try:
            newest = self._newest(names)
        except ConflictError as error:
            raise self._refusal(conflicts.named(names, str(error)), str(error)) from None
        had, limits = pins.here(self.prefer), [Requirement(need.line) for need in self.constraints]
        for name, release in newest.items():
            rules = self._wanted(name) + [it for it in limits if canonicalize_name(it.name) == name and not it.marker]
            version = had[name].version if name in had else ""
            if not (version and all(it.specifier.contains(version, prereleases=True) for it in rules)):
                self.aims[name] = release.version
            elif name not in self.locked:
                self.aims[name] = Version(version)

    def _fit(self) -> Solution:
        while True:
            try:
                return self._solve(prefer=self.prefer)
            except ConflictError:
                names = list(dict.fromkeys([*self.needs, *self.aims]))
                self._give_way([] if self._clash([]) else conflicts.smallest(names, lambda it: bool(self._clash(it))))

    def _clash(self, names: list[str], aimed: list[str] | None = None) -> str:
        try:
            self.uv.solve(self._lines(names), self._bounds(names if aimed is None else aimed), self.prefer)
        except ConflictError as error:
            return str(error)
        return ""

    def _give_way(self, clashing: list[str]) -> None:
        """Change an aim so that these fit together."""
        loose = [name for name in clashing if name in self.aims]
        offers = {name: best for name in loose if (best := self._best(clashing, [name]).get(name))}
        if offers:
            # Where one depends on another, its older releases would only fit by not yet knowing of the trouble.
            capped = {name for name in offers if name in self._pulled_in([it for it in clashing if it != name])}
            name = min(
                offers, key=lambda it: (offers[it] < self.aims[it], it not in capped, self._loss(it, offers[it]))
            )
            offers = {name: offers[name]}
            self.capped |= capped & {name}
        elif len(loose) > 1:
            offers = self._best(clashing, loose)
        if not offers:
            raise self._refusal(clashing, self._clash(clashing))
        for name, version in offers.items():
            self.aims[name] = version
            self.yielded[name] = [it for it in clashing if it != name]

    def _best(self, names: list[str], loose: list[str]) -> dict[str, Version]:
        """The highest final versions of the loose ones with which all fit. An aim moves up only the first time."""
        bounds = self._bounds(it for it in names if it not in loose)
        for name, release in self._newest(loose).items():
            bounds.append(f"{name}<={self.aims[name] if name in self.yielded else release.version}")
        bounds += [f"{name}!={self.aims[name]}" for name in loose if len(loose) == 1]
        best: dict[str, Version] = {}
        with suppress(ConflictError, BuildError):
            while True:
                higher = [f"{loose[0]}>{best[loose[0]]}"] if best else []
                solution = pins.here(self.uv.solve(loose + self._lines(names), bounds + higher))
                found = {name: Version(solution[name].version) for name in loose}
                if any(it.is_prerelease and not self.aims[name].is_prerelease for name, it in found.items()):
                    break
                best = found
        return {} if all(self.aims[name] == version for name, version in best.items()) else best

    def _pulled_in(self, names: list[str]) -> set[str]:
        return {pin.name for pin in self.uv.solve(self._lines(names), self._bounds(names), self.prefer)}

    def _loss(self, name: str, version: Version) -> tuple[bool, timedelta]:
        old, new = (self.uv.newest([f"{name}=={it}"])[name] for it in (version, self.aims[name]))
        return _far(old, new), new.day - old.day if old.day and new.day else timedelta()

    def _releases(self, solution: Solution, names: Iterable[str]) -> dict[str, Release]:
        lines = [solution[name].exact for name in names if name in solution and solution[name].version]
        return self.uv.newest(lines) if lines else {}

    def _worse(self, one: Solution, other: Solution, names: Iterable[str]) -> list[str]:
        differ = [it for it in names if it in one and it in other and one[it].version != other[it].version]
        return _behind(self._releases(one, differ), self._releases(other, differ))

    def _freshen(self, solution: Solution) -> Solution:
        """A new dependency does not go far back, or to a pre-release, only to spare the lock."""
        kept, tried = {pin.exact for pin in self.kept}, set(self.aims)
        while True:
            fresh = [it for it in self._new(solution) if it not in tried and solution[it].exact not in kept]
            if not (behind := _behind(self._releases(solution, fresh), self._newest(fresh))):
                return solution
            tried |= set(behind)
            # uv favours what is listed first. Nothing else that is new may pay for it by going back.
            floors = [f"{it}>={solution[it].version}" for it in self._new(solution) if not _early(solution[it])]
            with suppress(ConflictError, BuildError):
                others = [pin for pin in self.kept if pin.name not in behind]
                free = pins.here(self.uv.solve(behind + self._lines(), self._bounds() + floors, others))
                if better := [free[name].exact for name in self._worse(solution, free, behind)]:
                    solution = self._solve(*better, *floors, prefer=self.prefer)
                    self.steadied += better

    def _put_back(self, solution: Solution) -> Solution:
        """Try each moved package at its old version again. Where that fails, the reason names who needs the move."""
        old = pins.here(self.kept) | self.locked

        def moved(now: Solution) -> set[str]:
            return {name for name, pin in now.items() if name in old and pin.release != old[name].release}

        for name in sorted(moved(solution)):
            if name not in moved(solution) or not (old[name].version and solution[name].version):
                continue
            # These keep the search short.
            near = [f"{it}>={_series(solution[it].version)}" for it in self._new(solution) if it != name]
            try:
                other = self._solve(old[name].exact, *near, prefer=solution.values())
            except (ConflictError, BuildError) as error:
                self.moved_for[name] = [it for it in conflicts.named(self.needs, str(error)) if it not in self.locked]
                continue
            if moved(other) < moved(solution) and not self._worse(other, solution, self._new(other)):
                solution = other
        return solution

    def _moves(self, solution: Solution) -> Iterator[str]:
        had = pins.here(self.kept) | self.locked
        for name, pin in solution.items():
            if name in had and pin.release != had[name].release:
                others = [it for it in self.moved_for.get(name, []) if it != name]
                reason = f", for {', '.join(others)}" if others else ""
                yield f"{MOVED}{name} from {had[name].release} to {pin.release}{reason}"

    def _warnings(self, solution: Solution) -> Iterator[str]:
        """What was kept from an earlier bake has been warned of then."""
        had = pins.here(self.prefer)
        chosen = [it for it, pin in solution.items() if pin.version and (it not in had or had[it].exact != pin.exact)]
        staying = [it for it in self.needs if it in self.locked and it in solution and solution[it].version]
        taken = self._releases(solution, sorted({*chosen, *staying}))
        newest, old = self._newest(taken), []
        for name, release in taken.items():
            exact, best = solution[name].exact, newest[name]
            if release.version.is_prerelease:
                reason = "" if best.version.is_prerelease else f" No final release fits, up to {best.version}."
                yield f"{WARNING}{exact} is a pre-release.{reason}"
            elif name in self.yielded and release.version < best.version:
                others = ", ".join(self.yielded[name]) or "this Airflow"
                said = f"{name} {best.version} is the newest, and does not fit with {others}."
                if _far(release, best) and not self._accepts_old(name):
                    raise PackageError(self._too_old(name, said, release, best))
                yield f"{WARNING}{said} Took {release.version}."
            elif _far(release, best) and (name in self.needs or name not in self.locked):
                old.append(f"{name} {release.version} (newest {best.version})")
        if old:
            yield f"{WARNING}Far older than their newest, as other packages require: {', '.join(old)}."

    def _accepts_old(self, name: str) -> bool:
        """A lower bound says how old is acceptable, be it the team's or that of a package that it asked for."""
        floors = (it for wanted in self._wanted(name) for it in wanted.specifier if it.operator[0] in ">=~")
        return any(floors) or (name in self.capped and not name.startswith(PROVIDER))

    def _too_old(self, name: str, said: str, release: Release, best: Release) -> str:
        self.aims[name] = best.version
        clashing = [name, *self.yielded[name]]
        where = self.needs[name][0].where if name in self.needs else "A provider that your packages depend on"
        clash = self._clash(clashing)
        return "\n".join(
            [
                f"{where}: {said}",
                *conflicts.brief(clash),
                *self._other_sides(clash),
                f"The newest that fits is {release.version}, which is far older and may not work. "
                f"To take it all the same, require {name}=={release.version}.",
            ]
        )

    def _refusal(self, names: list[str], said: str) -> PackageError:
        sides = [f"{need.line} ({need.where})" for name in names for need in self.needs.get(name, [])]
        first = " and ".join(sides) or "Your constraints"
        advice = "Change one of them, or move one to an extra image." if len(sides) > 1 else "Correct it, or remove it."
        lines = [f"{first} cannot be installed{' together' * (len(sides) > 1)}:", *conflicts.brief(said)]
        return PackageError("\n".join([*lines, *self._other_sides(said), advice]))

    def _other_sides(self, said: str) -> list[str]:
        held = [f"{self.held[it].exact} is held: {HELD[it]}." for it in conflicts.named(self.held, said)]
        limits = [
            it for it in self.constraints if conflicts.named([canonicalize_name(Requirement(it.line).name)], said)
        ]
        return held[:3] + [f"{need.line} is a constraint ({need.where})." for need in limits[:3]]

    def _sealed(self, pin: Pin) -> Pin:
        """The team's own hashes come first, then those already kept, so that an index cannot swap a file."""
        if pin.url.startswith("git+"):
            return replace(pin, asked=self.asked.get(pin.url, ""))
        own = tuple(it for need in self.needs.get(pin.name, []) for it in need.hashes)
        kept = next((it.hashes for it in self.kept if it.exact == pin.exact and not it.url.startswith("file:")), ())
        return replace(pin, hashes=own or kept or pin.hashes)


def _series(version: str) -> str:
    first = Version(version)
    return f"{first.epoch}!{first.major}.{0 if first.major else first.minor}.dev0"


def _far(old: Release, new: Release) -> bool:
    if old.version >= new.version or old.version.release[:2] == new.version.release[:2]:
        return False
    return new.day - old.day > FAR if old.day and new.day else old.version.major < new.version.major


def _early(pin: Pin) -> bool:
    return Version(pin.version).is_prerelease


def _behind(ours: dict[str, Release], theirs: dict[str, Release]) -> list[str]:
    """Those of ours that are far older than theirs, or a pre-release where theirs is none."""
    return [
        name
        for name in sorted(ours.keys() & theirs.keys())
        if _far(ours[name], theirs[name]) or ours[name].version.is_prerelease > theirs[name].version.is_prerelease
    ]


def _end(error: Exception) -> str:
    return "\n".join(str(error).splitlines()[-12:])
