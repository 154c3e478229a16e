import unittest

import jupyter_kernel_test


class Conformance(jupyter_kernel_test.KernelTests):
    kernel_name = "curepl"
    language_name = "c++"
    file_extension = ".cu"

    code_hello_world = 'printf("hello, world\\n");'
    code_stderr = 'fputs("oops", stderr);'
    code_generate_error = "undeclared();"
    code_inspect_sample = "cudaMalloc"
    completion_samples = ({"text": "cudaDeviceSynchroni", "matches": {"cudaDeviceSynchronize"}},)
    complete_code_samples = ("1", "int f() { return 1; }", ".help")
    incomplete_code_samples = ("int f() {", "1 +", "for (;;)")
    invalid_code_samples = ("f(]",)
    code_execute_result = (
        {"code": "6 * 7", "result": "(int) 42"},
        {"code": "float half = 0.5f;\nhalf * 3", "result": "(float) 1.50000f"},
    )
    code_display_data = tuple(
        {"code": f"#include <curepl/Display.h>\ncurepl::{call};", "mime": mime}
        for call, mime in [
            ("plot({1, 4, 9})", "image/svg+xml"),
            ("image({1, 2, 3, 4}, 2, 2)", "image/png"),
            ('table({{"n", {1, 2}}})', "text/html"),
        ]
    )
    code_history_pattern = "6 ? 7"
    supported_history_operations = ("tail", "range", "search")


if __name__ == "__main__":
    unittest.main()
