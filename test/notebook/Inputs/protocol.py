import time
import unittest
from pathlib import Path

from jupyter_client.manager import run_kernel
from kernel_case import PATIENCE, KernelCase


class Requests(KernelCase):
    def ask(self, request, *arguments, **options):
        return request(*arguments, reply=True, timeout=PATIENCE, **options)["content"]

    def broadcast_for(self, request):
        """The content of what is published for a request between busy and idle, by type."""
        seen = []
        while not seen or seen[-1][1] != {"execution_state": "idle"}:
            message = self.client.get_iopub_msg(timeout=PATIENCE)
            if message["parent_header"].get("msg_id") == request:
                seen.append((message["msg_type"], message["content"]))
        self.assertEqual(seen[0][1], {"execution_state": "busy"})
        return dict(seen[1:-1])

    def exchange(self, code, **options):
        request = self.client.execute(code, **options)
        return self.client.get_shell_msg(timeout=PATIENCE)["content"], self.broadcast_for(request)


class Execution(Requests):
    def test_only_stored_cells_are_counted(self):
        count = self.exchange("1")[0]["execution_count"]
        reply, broadcast = self.exchange("2", store_history=False)
        self.assertEqual(reply["execution_count"], count)
        self.assertEqual(broadcast["execute_input"], {"code": "2", "execution_count": count})
        self.assertEqual(broadcast["execute_result"]["data"], {"text/plain": "(int) 2"})
        self.assertEqual(self.exchange("3")[0]["execution_count"], count + 1)
        cells = self.ask(self.client.history, hist_access_type="tail", n=2)["history"]
        self.assertEqual([cell[1:] for cell in cells], [[count, "1"], [count + 1, "3"]])

    def test_silent_cells_publish_nothing(self):
        count = self.exchange("1")[0]["execution_count"]
        for code, status in [('puts("hush")', "ok"), ("missing", "error")]:
            reply, broadcast = self.exchange(code, silent=True)
            self.assertEqual((reply["status"], reply["execution_count"]), (status, count))
            self.assertEqual(broadcast, {})

    def test_a_thread_keeps_its_cell_after_a_silent_one(self):
        flag = Path("go-on").resolve()
        flag.unlink(missing_ok=True)
        request = self.client.execute(f"""#include <thread>
            std::thread([] {{ while (!fopen("{flag}", "r")) {{}} puts("late"); }}).detach();""")
        self.client.get_shell_msg(timeout=PATIENCE)
        self.exchange("", silent=True)
        flag.touch()
        message = self.client.get_iopub_msg(timeout=PATIENCE)
        self.assertEqual(message["content"]["text"], "late\n")
        self.assertEqual(message["parent_header"]["msg_id"], request)

    def test_user_expressions(self):
        asked = {"good": "side * side", "bad": "missing", "loud": 'puts("x") > 0', "void": "void()"}
        reply, broadcast = self.exchange("int side = 3;", user_expressions=asked)
        self.assertEqual((reply["status"], list(broadcast)), ("ok", ["execute_input"]))
        found = reply["user_expressions"]
        self.assertEqual(
            found["good"], {"status": "ok", "data": {"text/plain": "(int) 9"}, "metadata": {}}
        )
        self.assertEqual(found["loud"]["data"], {"text/plain": "(bool) true"})
        self.assertEqual(found["void"]["data"], {})
        self.assertEqual(set(found["bad"]), {"status", "ename", "evalue", "traceback"})
        self.assertIn("undeclared identifier 'missing'", found["bad"]["evalue"])
        # They are no inputs of the user's.
        self.assertIn("undeclared identifier 'side'", self.error_of(".undo\nside"))

    def run_behind_a_failure(self, **options):
        """The replies to a cell and to a question that wait while a cell fails."""
        self.client.execute("getchar(); throw 1;", allow_stdin=True, **options)
        self.client.get_stdin_msg(timeout=PATIENCE)
        waiting = self.client.execute("6 * 7")
        self.client.is_complete("1")
        # Input has a socket of its own, and must not overtake the requests.
        time.sleep(0.5)
        self.client.input("")
        failed, cell, question = (
            self.client.get_shell_msg(timeout=PATIENCE)["content"] for _ in range(3)
        )
        self.assertEqual((failed["status"], question["status"]), ("error", "complete"))
        return cell, self.broadcast_for(waiting)

    def test_an_error_stops_the_waiting_cells(self):
        count = self.exchange("1")[0]["execution_count"]
        self.assertEqual(self.run_behind_a_failure(), ({"status": "aborted"}, {}))
        self.assertEqual(self.exchange("1")[0]["execution_count"], count + 2)

    def test_waiting_cells_may_go_on(self):
        for options in ({"stop_on_error": False}, {"silent": True}):
            _, broadcast = self.run_behind_a_failure(**options)
            self.assertEqual(broadcast["execute_result"]["data"]["text/plain"], "(int) 42")


class Questions(Requests):
    def test_only_incomplete_code_has_an_indent(self):
        for code, expected in [
            ("1", {"status": "complete"}),
            ("f(]", {"status": "invalid"}),
            ("void f() { if (1) {", {"status": "incomplete", "indent": "    "}),
        ]:
            self.client.is_complete(code)
            self.assertEqual(self.client.get_shell_msg(timeout=PATIENCE)["content"], expected)

    def test_history(self):
        cells = [f'"0123456789ab"[{index}]' for index in range(12)]
        for cell in cells:
            self.run_cell(cell)

        def found(kind, **options):
            reply = self.ask(self.client.history, hist_access_type=kind, **options)
            return [code for _, _, code in reply["history"]]

        self.assertEqual(found("range"), cells)
        self.assertEqual(found("range", session=1, start=3, stop=None), cells[2:])
        self.assertEqual(found("range", session=-1), [])
        self.assertEqual(found("search", pattern="*"), cells)
        self.assertEqual(found("search", pattern="*[1?]", n=None), cells[10:])


class Languages(unittest.TestCase):
    def test_files_of_plain_cxx(self):
        with run_kernel(kernel_name="curepl", extra_arguments=["-xc++", "-std=c++23"]) as client:
            language = client.kernel_info(reply=True)["content"]["language_info"]
        self.assertEqual((language["file_extension"], language["version"]), (".cpp", "23"))


class FailedStart(unittest.TestCase):
    def test_each_cell_says_why_unless_it_is_silent(self):
        with run_kernel(kernel_name="curepl", extra_arguments=["--cuda-path=/dev/null"]) as client:
            for silent in (False, True, False):
                seen = []
                reply = client.execute_interactive(
                    "1", silent=silent, output_hook=seen.append, timeout=PATIENCE
                )
                self.assertIn("CUDA toolkit", reply["content"]["evalue"])
                self.assertEqual(any(each["msg_type"] == "error" for each in seen), not silent)


class Shutdown(KernelCase):
    def test_running_and_waiting_cells_do_not_hold_it_up(self):
        mark = Path("shut-down").resolve()
        mark.unlink(missing_ok=True)
        self.run_cell(f'struct Last {{ ~Last() {{ fclose(fopen("{mark}", "w")); }} }} last;')
        for _ in range(2):
            self.client.execute('puts("go"); for (;;) {}', stop_on_error=False)
        while self.client.get_iopub_msg(timeout=PATIENCE)["msg_type"] != "stream":
            pass
        self.client.shutdown(restart=True)
        reply = self.client.get_control_msg(timeout=PATIENCE)
        self.assertEqual(reply["content"], {"status": "ok", "restart": True})
        self.assertEqual(self.manager.provisioner.process.wait(PATIENCE), 0)
        self.assertTrue(mark.exists())


if __name__ == "__main__":
    unittest.main()
