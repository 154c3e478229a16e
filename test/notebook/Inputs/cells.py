import re
import time
import unittest
from pathlib import Path

from kernel_case import PATIENCE, KernelCase


class Code(KernelCase):
    def test_a_cell_runs_again_edited_or_not(self):
        cell = """#include <vector>
            struct Scale { int by; };
            __managed__ int v[4];
            __global__ void fill(Scale s) { v[threadIdx.x] = threadIdx.x * s.by; }
            .O 1
            fill<<<1, 4>>>({2});
            v""".replace("            ", "")
        self.assert_result(cell, "(int[4]) { 0, 2, 4, 6 }")
        self.assert_result(cell, "(int[4]) { 0, 2, 4, 6 }")
        self.assert_result(cell.replace("* s.by", "+ s.by"), "(int[4]) { 2, 3, 4, 5 }")

    def test_lines_are_read_as_cxx(self):
        self.assert_result("int sum = 1\r\n  + 2;\r\nsum // three\r\n\r\n", "(int) 3")

    def test_lines_that_only_a_prompt_allows(self):
        cell = self.run_cell("int n = 1\nn\nint n = 2;\nn + 1")
        shown = [("display_data", "(int) 1")] * 2 + [("execute_result", "(int) 3")]
        self.assertEqual(cell.outputs, shown)
        self.assertIn("]:4:1: error", self.error_of('n\n\nn + 1\nmissing\nputs("no");'))

    def test_a_cell_is_cut_only_where_it_must_be(self):
        self.assert_result("int m = 1\nint total = 100\n  + 20;\ntotal", "(int) 120")
        cell = self.run_cell('puts("early");\nvoid f() {\n  int x = 1\n}')
        self.assertEqual([kind for kind, _ in cell.outputs], ["error"])
        self.assertIn("]:2:1: error", self.error_of("m++;\n.time missing();"))

    def test_errors_have_the_lines_of_the_cell(self):
        error = self.error_of("#include <vector>\n\n.O 2\nint fine = 1;\nint bad = missing;")
        self.assertRegex(error, r"^In\[\d+\]:5:11: error: use of undeclared identifier")
        self.assertRegex(self.error_of("\n#include <missing.h>"), r"In\[\d+\]:2:10: fatal error")

    def test_a_type_chooses_its_forms(self):
        cell = self.run_cell("""#include <nlohmann/json.hpp>
            struct Bold { int n; };
            nlohmann::json mime_bundle_repr(const Bold &b) {
              return {{"text/html", "<b>" + std::to_string(b.n) + "</b>"}};
            }
            Bold{7}""")
        self.assertEqual(cell.forms["text/html"], "<b>7</b>")
        self.assertIn("n = 7", cell.text("execute_result"))

    def test_pictures_keep_their_place_and_are_not_replayed(self):
        cell = self.run_cell("""#include <curepl/Display.h>
            printf("a"); curepl::display(1); printf("b"); curepl::image({0, 1}, 2, 1, {"<i>"});""")
        picture = ("display_data", 'image "<i>" of 2 x 1 pixels')
        self.assertEqual(
            cell.outputs, [("stdout", "a"), ("display_data", "1"), ("stdout", "b"), picture]
        )
        self.assertIn("&lt;i&gt;", cell.forms["text/html"])
        self.assertEqual(self.run_cell(".restart").outputs, [])

    def test_completion_counts_characters(self):
        code = "struct Point { int length; } p; // é𝐚\n.O 2\np.le + 1"
        reply = self.client.complete(code, code.index(" + 1"), reply=True)["content"]
        self.assertEqual(reply["matches"], ["length"])
        self.assertEqual(code[reply["cursor_start"] : reply["cursor_end"]], "le")

    def test_reserved_names_need_their_underscores(self):
        def matches(code):
            return self.client.complete(code, reply=True)["content"]["matches"]

        self.run_cell("#include <cuda_fp16.h>")
        for name in ["__syncthreads", "__shfl_sync", "__float2half"]:
            self.assertIn(name, matches("__global__ void k() { " + name[:-2]))
            text = self.client.inspect(name, reply=True)["content"]["data"]["text/plain"]
            self.assertIn(name + "(", text)
        self.assertIn("_Exit", matches("_"))
        self.assertFalse([name for name in matches("_") if name.startswith("__")])
        self.assertEqual(matches("__curepl"), [])

    def test_inspection(self):
        self.run_cell(
            "/// Doubles\n/// each.\n__global__ void twice(int *p) {}\nauto ratio = 1.5f;"
        )
        for code, cursor, expected in [
            ("twice", 2, r"^__global__ void twice\(int \*p\)\n  at In\[\d+\]:3\n\nDoubles\neach.$"),
            ("twice<<<1, 1>>>(nullptr, ", 25, "void twice"),
            ("1 + ratio", 9, "^float ratio"),
            ("cudaDeviceSynchronize", 0, "Wait for compute device to finish"),
            (".undo", 5, "Take back"),
        ]:
            reply = self.client.inspect(code, cursor, reply=True)["content"]
            self.assertRegex(reply["data"]["text/plain"], expected)
        self.assertFalse(self.client.inspect("nothing_here", 3, reply=True)["content"]["found"])

    def comment_of(self, name):
        text = self.client.inspect(name, reply=True)["content"]["data"]["text/plain"]
        return re.split(r"\n  at .*\n*", text, maxsplit=1)[1]

    def test_the_toolkit_is_described_without_markup(self):
        self.run_cell("#include <cuda_fp16.h>")
        text = self.comment_of("cudaMemcpy")
        self.assertRegex(text, "^Copies data between host and device\n\nCopies count bytes")
        self.assertRegex(text, r"\nParameters:\n  dst +- Destination memory address\n  src ")
        self.assertIn("\nReturns:\n  cudaSuccess,\n", text)
        for name in ("cudaMemcpy", "cudaMalloc", "cudaStreamCreate"):
            self.assertNotRegex(self.comment_of(name), r"\\|::|_rt")
        self.assertIn("\n  cudaMallocHost (C API),\n", self.comment_of("cudaMalloc"))
        text = self.comment_of("hrcp")
        self.assertIn("- The reciprocal of a.\n  - hrcp (\\pm 0) returns", text)
        self.assertNotRegex(text, "formula|reentrant|CUDA_MATH")

    def test_comments_keep_what_is_not_markup(self):
        self.run_cell(r"""/// @brief Mails a std::list<int> to @p who
            /// as in me@nowhere.
            /// @code
            /// mail(1,
            ///      2);
            /// @endcode
            /// @return Nothing.
            void mail(int who, int);
            // Takes \p and ::x.
            int plain;
            enum { First, /**< The first. */
                   Second, ///< The second.
                   Third };""")
        self.assertEqual(
            self.comment_of("mail"),
            "Mails a std::list<int> to who\nas in me@nowhere.\n\n"
            "  mail(1,\n       2);\n\nReturns:\n  Nothing.",
        )
        self.assertEqual(self.comment_of("plain"), r"Takes \p and ::x.")
        comments = [self.comment_of(name) for name in ("First", "Second", "Third")]
        self.assertEqual(comments, ["The first.", "The second.", ""])


class Streams(KernelCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        includes = "#include <iostream>\n#include <thread>\n#include <unistd.h>"
        cls.client.execute(includes + "\ncudaFree(0);", reply=True, timeout=PATIENCE)

    def test_order(self):
        cell = self.run_cell("""__global__ void speak() { printf("5"); }
            printf("1"); std::cerr << 2; std::cout << 3;
            std::thread([] { fputs("4", stderr); }).join();
            speak<<<1, 1>>>(); cudaDeviceSynchronize();
            fprintf(stderr, "6");\n.! printf 7\n8""")
        streams = [(("stderr", "stdout")[n % 2], str(n)) for n in range(1, 8)]
        self.assertEqual(cell.outputs, [*streams, ("execute_result", "(int) 8")])

    def test_output_is_live(self):
        flag = Path("seen").resolve()
        flag.unlink(missing_ok=True)
        code = f'printf("waiting"); while (access("{flag}", F_OK)) usleep(1000);'
        self.assertEqual(self.run_cell(code, lambda cell: flag.touch()).text("stdout"), "waiting")

    def test_a_thread_writes_between_cells(self):
        self.run_cell('std::thread([] { usleep(200000); puts("late"); }).detach();')
        message = self.client.get_iopub_msg(timeout=PATIENCE)
        self.assertEqual(message["content"]["text"], "late\n")

    def test_long_output_is_whole(self):
        cell = self.run_cell('for (int i = 0; i < 100000; ++i) printf("%d é\\n", i);')
        self.assertEqual(cell.text("stdout"), "".join(f"{i} é\n" for i in range(100000)))

    def test_bytes_that_are_not_text(self):
        self.assertEqual(self.run_cell('printf("a\\xffz");').text("stdout"), "a\ufffdz")

    def test_a_flood_is_cut_short(self):
        cell = self.run_cell("""std::string line(9999, 'x');
            for (int i = 0; i < 30000; ++i) std::cout << line << '\\n';
            puts("end");""")
        self.assertLess(len(cell.text("stdout")), 3e6)
        self.assertTrue(cell.text("stdout").endswith("end\n"))
        self.assertIn("bytes are left out", cell.text("stderr"))
        status = Path(f"/proc/{self.manager.provisioner.pid}/status").read_text()
        self.assertLess(int(re.search(r"VmHWM:\s*(\d+)", status)[1]), 150_000)

    def test_the_end_of_a_flood_keeps_its_stream(self):
        cell = self.run_cell("""std::string line(999999, 'x');
            for (int i = 0; i < 9; ++i) std::cerr << line << "\\nend\\n";""")
        self.assertEqual(cell.text("stdout"), "")
        self.assertIn("bytes are left out", cell.text("stderr"))
        self.assertTrue(cell.text("stderr").endswith("end\n"))

    def test_a_flood_of_pictures_is_cut_short(self):
        cell = self.run_cell("""#include <curepl/Display.h>
            for (int i = 0; i < 3000; ++i) curepl::plot({0, i});
            7""")
        shown = [kind for kind, _ in cell.outputs].count("display_data")
        self.assertGreater(shown, 1000)
        self.assertIn(f" {3000 - shown} pictures or values are left out", cell.text("stderr"))
        self.assertEqual(cell.text("execute_result"), "(int) 7")

    def test_input(self):
        answers = ["3 4", "Ada L"]
        cell = self.run_cell(
            """int a, b; std::string name;
            scanf("%d", &a); std::cin >> b; std::getline(std::cin >> std::ws, name);
            name + std::to_string(a * b)""",
            stdin_hook=lambda request: self.client.input(answers.pop(0)),
        )
        self.assertEqual(cell.text("execute_result"), '(std::string) "Ada L12"')
        self.assertEqual(self.run_cell("getchar()", allow_stdin=False).outputs[0][1], "(int) -1")

    def test_unread_input_is_discarded(self):
        for line in ("ab", "cd"):
            cell = self.run_cell(
                "char(getchar())", stdin_hook=lambda _, line=line: self.client.input(line)
            )
            self.assertEqual(cell.text("execute_result"), f"(char) '{line[0]}'")


class Recovery(KernelCase):
    def setUp(self):
        self.run_cell("int kept = 42;")

    def tearDown(self):
        self.assert_result("kept", "(int) 42")

    def interrupt(self, _):
        self.manager.interrupt_kernel()

    def test_crash(self):
        error = self.error_of("int *nowhere = nullptr;\n\n*nowhere = 1;")
        self.assertRegex(error, r"segmentation fault.*\n  at In\[\d+\]:3:")
        self.assertIn("uncaught exception", self.error_of("throw 1;"))

    def test_interrupt_of_a_loop(self):
        code = 'puts("started"); for (;;) {}'
        self.assertIn("interrupted", self.error_of(code, on_output=self.interrupt))

    def test_interrupt_by_message(self):
        def request(_):
            self.client.control_channel.send(self.client.session.msg("interrupt_request"))

        self.assertIn("interrupted", self.error_of('puts("go"); for (;;) {}', on_output=request))

    def test_interrupt_of_input(self):
        error = self.error_of("getchar(); kept = 0;", stdin_hook=self.interrupt)
        self.assertIn("interrupted", error)

    def test_interrupt_between_cells(self):
        self.manager.interrupt_kernel()
        time.sleep(0.1)

    def test_exit(self):
        self.assertRegex(self.error_of("exit(3);"), r"exited with status 3\n.*\.restart")
        self.assertEqual(self.run_cell(".restart").status, "ok")

    def test_lost_device(self):
        error = self.error_of("__global__ void wild(int *p) { *p = 1; }\nwild<<<1, 1>>>(nullptr);")
        self.assertRegex(error, r"illegal memory access.*\n.*\.restart")
        self.assertEqual(self.run_cell(".restart").outputs, [])
        self.assert_result("int(cudaDeviceSynchronize())", "(int) 0")


class Ending(KernelCase):
    def test_restart_runs_destructors_and_starts_empty(self):
        mark = Path("ended").resolve()
        mark.unlink(missing_ok=True)
        self.run_cell(f'struct Last {{ ~Last() {{ fclose(fopen("{mark}", "w")); }} }} last;')
        process = self.manager.provisioner.process
        self.manager.restart_kernel()
        self.assertEqual((process.returncode, mark.exists()), (0, True))
        self.client.wait_for_ready(PATIENCE)
        self.assertIn("undeclared identifier 'last'", self.error_of("last"))


if __name__ == "__main__":
    unittest.main()
