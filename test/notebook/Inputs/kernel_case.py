"""A test case with a kernel of its own."""

import re
import unittest
from dataclasses import dataclass, field

from jupyter_client.manager import start_new_kernel

PATIENCE = 60


@dataclass
class Cell:
    status: str = ""
    # Pairs of a kind and its text, with the pieces of a stream joined.
    outputs: list = field(default_factory=list)
    forms: dict = field(default_factory=dict)

    def text(self, kind):
        return "".join(text for each, text in self.outputs if each == kind)

    def add(self, message):
        content, kind = message["content"], message["msg_type"]
        if kind == "stream" and self.outputs and self.outputs[-1][0] == content["name"]:
            self.outputs[-1] = (content["name"], self.outputs[-1][1] + content["text"])
        elif kind == "stream":
            self.outputs.append((content["name"], content["text"]))
        elif kind == "error":
            self.outputs.append((kind, re.sub(r"\x1b\[.*?m", "", "\n".join(content["traceback"]))))
        elif "data" in content:
            self.outputs.append((kind, content["data"]["text/plain"]))
            self.forms = content["data"]


class KernelCase(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.manager, cls.client = start_new_kernel(kernel_name="curepl")
        cls.addClassCleanup(cls.manager.shutdown_kernel)
        cls.addClassCleanup(cls.client.stop_channels)

    def run_cell(self, code, on_output=lambda cell: None, **options):
        cell = Cell()

        def take(message):
            cell.add(message)
            if message["msg_type"] == "stream":
                on_output(cell)

        reply = self.client.execute_interactive(code, output_hook=take, timeout=PATIENCE, **options)
        cell.status = reply["content"]["status"]
        return cell

    def assert_result(self, code, expected):
        cell = self.run_cell(code)
        self.assertEqual((cell.status, cell.text("execute_result")), ("ok", expected), cell)

    def error_of(self, code, **options):
        cell = self.run_cell(code, **options)
        self.assertEqual(cell.status, "error")
        return cell.text("error")
