"""A notebook kernel for a language other than Python: it repeats each cell in capitals."""

from ipykernel.kernelapp import IPKernelApp
from ipykernel.kernelbase import Kernel


class Shout(Kernel):
    implementation = implementation_version = banner = "shout"
    language_info = {"name": "shout"}

    async def do_execute(self, code, silent, *_, **__):
        self.send_response(self.iopub_socket, "stream", {"name": "stdout", "text": code.upper()})
        return {"status": "ok", "execution_count": self.execution_count}


if __name__ == "__main__":
    IPKernelApp.launch_instance(kernel_class=Shout)
