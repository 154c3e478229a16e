import math
import unittest
from pathlib import Path

import nbformat
from nbclient import NotebookClient

FOLDER = Path(__file__).resolve().parents[3] / "examples/notebooks"


class Examples(unittest.TestCase):
    def run_notebook(self, name):
        """The text of each output, and the richer forms that any of them has."""
        notebook = nbformat.read(FOLDER / f"{name}.ipynb", as_version=4)
        cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
        self.assertFalse(any(cell.outputs or cell.execution_count for cell in cells))
        NotebookClient(notebook, timeout=300, coalesce_streams=True).execute()
        outputs = [output for cell in cells for output in cell.outputs]
        self.assertEqual([each for each in outputs if each.get("name") == "stderr"], [])
        texts = [each.get("text") or each.data["text/plain"] for each in outputs]
        return texts, {form for each in outputs for form in each.get("data", {})} - {"text/plain"}

    def test_first_kernels(self):
        (hello, squares, digits, plot, crossings), forms = self.run_notebook("first-kernels")
        self.assertCountEqual(hello.splitlines(), [f"hello from thread {n}" for n in range(4)])
        self.assertEqual(squares, "(int[8]) { 1, 4, 9, 16, 25, 36, 49, 64 }")
        self.assertEqual(digits, "(int[8]) { 1, 4, 9, 6, 5, 6, 9, 4 }")
        self.assertRegex(
            plot, r"10000 points in 2 series, x from 0 to 4999, y from -0\.92\d* to 1$"
        )
        self.assertEqual(crossings, f"(int) {round(40 / math.pi)}")
        self.assertEqual(forms, {"image/svg+xml"})

    def test_matrix_product(self):
        (corner, table, plot), forms = self.run_notebook("matrix-product")
        expected = sum((k % 7 - 3) * (k * 256 % 5 - 2) for k in range(256))
        self.assertEqual(float(corner.removeprefix("(float) ").rstrip("f")), expected)
        rows = [list(map(float, line.split())) for line in table.splitlines()[2:]]
        self.assertEqual([row[0] for row in rows], [8, 16, 32])
        # A wrong product has NaN for its time.
        self.assertTrue(all(time > 0 for row in rows for time in row[1:]), table)
        self.assertIn("6 points in 2 series", plot)
        self.assertEqual(forms, {"image/svg+xml", "text/html"})

    def test_thrust_picture(self):
        (heat, area, histogram, image), forms = self.run_notebook("thrust-picture")
        self.assertIn("600 x 480 values from 1 to 100", heat)
        self.assertAlmostEqual(float(area.removeprefix("(float) ").rstrip("f")), 1.55, delta=0.02)
        self.assertEqual(histogram, "histogram of 288000 values from 1 to 100 in 100 bins")
        self.assertEqual(image, "image of 600 x 480 pixels")
        self.assertEqual(forms, {"image/svg+xml", "image/png"})


if __name__ == "__main__":
    unittest.main()
