import unittest

from consumer import SOURCE, ConsumerTest


class FetchContent(ConsumerTest):
    def test_from_a_git_url_without_cuda(self):
        self.shell(
            f"""git init -q -b main wb; cd wb
            git --work-tree='{SOURCE}' add -- '{SOURCE}'/{{CMakeLists.txt,LICENSE,libwb,packaging}}
            git -c user.name=test -c user.email=test@example.org -c commit.gpgsign=false commit -qm wb
            cd ..
            cmake -B build -DWB_URL=file://$PWD/wb
            cmake --build build"""
        )
        self.assert_negates("build/negate")
        self.assertNotIn("WB_NVCC", (self.folder / "build/CMakeCache.txt").read_text())


if __name__ == "__main__":
    unittest.main()
