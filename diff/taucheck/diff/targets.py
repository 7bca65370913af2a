"""A target is anything that answers requests: the model, a backend of libbec, or someone else's program."""

import signal
import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from types import FrameType
from typing import Self, TypeAlias

from taucheck.diff.process import Breakdown, Failure, LineProcess, hung
from taucheck.runtime.progress import say
from taucheck.spec.catalogue import Operation
from taucheck.spec.errors import BadInput, printable
from taucheck.spec.kinds import Value
from taucheck.spec.parameters import Domain
from taucheck.spec.protocol import Reply, Request, Status

Answer: TypeAlias = Reply | Failure

MODEL_TIMEOUT = 60.0
"""CPU seconds allowed for one answer from a Sage algorithm."""
MAX_HISTORY = 1 << 23
"""Characters of earlier requests that are remembered."""
_MALFORMED = {
    # What impl/dispatch/values.c writes for a result that the protocol has no form for.
    "malformed-point": "a point with bit m or higher set, or infinity with a coordinate that is not 0",
    "malformed-length": "more bytes or items than the result can hold",
}


def show(answer: Answer, request: Request) -> str:
    return answer.format(request) if isinstance(answer, Reply) else f"({answer})"


def is_unsupported(answer: Answer) -> bool:
    return isinstance(answer, Reply) and answer.status is Status.UNSUPPORTED


class Target(ABC):
    outside = False
    """Someone else's implementation: it may lack any operation, and knows none of our variants."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.history: list[str] = []
        """What its latest process was asked, as far back as `MAX_HISTORY`. Each process has a new list."""

    @abstractmethod
    def ask(self, requests: Sequence[Request]) -> list[Answer]:
        """The answers in order, at least one. They stop after the first `Failure`."""

    def stream(self, requests: Sequence[Request]) -> Iterator[Answer]:
        """An answer to every request. A failure costs only its own."""
        while requests:
            answers = self.ask(requests)
            yield from answers
            requests = requests[len(answers) :]

    def resend(self, lines: Sequence[str]) -> str | Failure:
        """Put request lines to a new process, and give the last reply or the first failure."""
        return ""

    def ask_after(self, lines: Sequence[str], request: Request) -> Answer:
        """The answer of a new process that has been sent just these lines before."""
        return self.ask([request])[0]

    def finish(self) -> Failure | None:
        """End its input, and say if it then fails. The next question starts it again."""
        return None

    def close(self) -> None:  # noqa: B027 (not every target holds something)
        pass

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class _TooLong(Exception):
    pass


def _interrupt(_signal: int, _frame: FrameType | None) -> None:
    raise _TooLong


def guarded(compute: Callable[[], Reply]) -> Answer:
    """The model's reply. An algorithm that raises an exception or never ends has failed like any target."""
    signal.signal(signal.SIGVTALRM, _interrupt)
    signal.setitimer(signal.ITIMER_VIRTUAL, MODEL_TIMEOUT)
    try:
        return compute()
    except _TooLong:
        return Failure(Breakdown.HANG, f"no answer within {MODEL_TIMEOUT:g} s")
    except Exception as error:
        cause = printable(f"{type(error).__name__}: {error}").partition("\n")[0][:200]
        return Failure(Breakdown.CRASH, cause, printable(traceback.format_exc(-3)).strip())
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


class Model(Target):
    """The Sage definitions and algorithms, in this process. Sage works on the main thread only."""

    def __init__(self) -> None:
        super().__init__("sage")

    def ask(self, requests: Sequence[Request]) -> list[Answer]:
        from taucheck.model import oracle  # a second's work, which the other targets do not need

        return [guarded(lambda: oracle.answer(requests[0]))]


@lru_cache(maxsize=64)
def _arguments(op: Operation, domain: Domain, args: tuple[Value, ...]) -> str:
    return str(Request(op, domain, args)).partition(" ")[2]


def _line(request: Request) -> str:
    """Many variants and backends get the same arguments and give the same reply, so both are remembered."""
    return f"{request.name} {_arguments(request.op, request.domain, request.args)}"


@lru_cache(maxsize=64)
def read_answer(line: str, op: Operation) -> Answer:
    """What a target's line of output amounts to."""
    try:
        return Reply.parse(line, op)
    except BadInput as error:
        if cause := next(filter(None, map(_MALFORMED.get, line.replace(",", " ").split())), None):
            return Failure(Breakdown.MALFORMED, cause)
        return Failure(Breakdown.RUBBISH, str(error))


class Program(Target):
    """A process that speaks the line protocol. All the requests of a call are in flight together."""

    def __init__(self, name: str, process: LineProcess) -> None:
        super().__init__(name)
        self._process = process
        self._remembered = 0

    def ask(self, requests: Sequence[Request]) -> list[Answer]:
        replies = self._exchange(list(map(_line, requests)))
        if hung(replies[-1]):
            replies[-1] = self._ask_again()
        answers: list[Answer] = []
        for request, reply in zip(requests, replies, strict=False):
            answers.append(self._read(reply, request))
            if isinstance(answers[-1], Failure):
                break
        return answers

    def _exchange(self, lines: Sequence[str]) -> list[str | Failure]:
        if not self._process.running:
            self.history, self._remembered = [], 0
        elif self._remembered > MAX_HISTORY:
            self.history = self.history[len(self.history) // 2 :]
            self._remembered = sum(map(len, self.history))
        replies = self._process.exchange(lines)
        self.history += lines[: len(replies)]
        self._remembered += sum(map(len, lines))
        return replies

    def _read(self, reply: str | Failure, request: Request) -> Answer:
        answer = read_answer(reply, request.op) if isinstance(reply, str) else reply
        if isinstance(answer, Failure):
            self._process.kill()  # its later lines may be out of step with the requests
        return answer

    def _ask_again(self) -> str | Failure:
        """The machine may have stalled. The target has hung if it does so again, alone or as before."""
        history = self.history
        reply = self.resend(history[-1:])
        if isinstance(reply, str) and history[1:]:
            reply = self.resend(history)
        if isinstance(reply, str):
            say(f"{self.name} gave no reply in time, but did when it was asked again")
        return reply

    def resend(self, lines: Sequence[str]) -> str | Failure:
        self._process.kill()
        for line in lines:
            if isinstance(reply := self._exchange([line])[0], Failure):
                break
        return reply

    def ask_after(self, lines: Sequence[str], request: Request) -> Answer:
        return self._read(self.resend([*lines, _line(request)]), request)

    def finish(self) -> Failure | None:
        return self._process.finish()

    def close(self) -> None:
        self._process.close()


class Outside(Program):
    """Asked one request at a time, so that a failure belongs to that request however the program buffers."""

    outside = True

    def ask(self, requests: Sequence[Request]) -> list[Answer]:
        if requests[0].choice or not requests[0].applies():
            return [Reply(Status.UNSUPPORTED)]
        return super().ask(requests[:1])
