"""Any program that reads a prompt on standard input and writes an answer to standard output."""

import codecs
import time

from allheard.core import process
from allheard.core.providers.base import Request, Stream
from allheard.core.providers.programs.program import Program
from allheard.core.recovery.classify import error_message_fault
from allheard.core.recovery.faults import Fault, FaultError
from allheard.core.text import one_line


class CommandProvider(Program):
    marks_end = False

    def missing(self) -> Fault | None:
        if not self.settings.command:
            return Fault(
                "config", f"The provider {self.name} needs a `command`: a program and its arguments."
            )
        return super().missing()

    def place(self, model: str) -> str:
        return f"the program {one_line(self.command[0], 60)}"

    async def answer(self, request: Request, stream: Stream) -> None:
        self.require(request.model)
        program, *arguments = self.command
        argv = [program, *(argument.replace("{model}", request.model) for argument in arguments)]
        decoder = codecs.getincrementaldecoder("utf-8-sig")(errors="replace")
        with self.workspace() as space:
            async with process.spawn(argv, env=space.env, cwd=space.cwd) as child:
                child.send(
                    "\n\n".join(filter(None, (request.system, request.prompt))).encode(errors="replace")
                )
                child.close_input()
                while chunk := await child.read():
                    stream.write(decoder.decode(chunk))
                stream.write(decoder.decode(b"", final=True))
                code = await child.wait()
        if fault := self._fault(code, stream.text, child.stderr):
            raise FaultError(fault)

    def _fault(self, code: int, output: str, stderr: str) -> Fault | None:
        if printed := error_message_fault(output, time.time()):
            return printed
        if code:
            return self.exit_fault(code, stderr)
        if stderr.strip() and not output.strip():
            return self.exit_fault(code, stderr, "bad_output")
        return None
