"""Runs scripts on Linux hosts. A boot takes a second or so, so a test asks several things of each."""

import gzip
import os
import shutil
import subprocess
from pathlib import Path


class Linux:
    def __init__(self, weir, guests):
        weir("setup", "linux").ok()
        self.weir = weir
        self.guests = guests
        self.cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "weir/linux"
        self.files = weir.folder / "files"
        self.files.mkdir()

    def bring(self, *names):
        """Puts programs of tests/system/guests/linux/host among the files."""
        for name in names:
            shutil.copy(self.guests / "linux" / f"{name}.elf", self.files / name)

    def run(self, script, system="linux/host", settings=None, options=(), **params):
        every = {"script": self.weir.write("script.sh", script), "files": self.files, "timing": "none", **params}
        sets = [f"--set={key}={value}" for key, value in {**every, **(settings or {})}.items()]
        self.weir.runs += 1
        out = self.weir.folder / f"out{self.weir.runs}"
        return self.weir("run", system, *sets, *options, "--out", out, out=out)

    def initramfs(self, init):
        """One with BusyBox and that script as its /init, packed by GNU cpio."""
        root = self.weir.folder / "root"
        self.weir.write("root/init", "#!/busybox sh\n" + init).chmod(0o755)
        shutil.copy(self.cache / "busybox", root)
        packed = subprocess.run(
            ["cpio", "--quiet", "-o", "-H", "newc"], input=b"init\nbusybox\n", cwd=root, capture_output=True, check=True
        )
        return self.weir.write("initrd.gz", gzip.compress(packed.stdout, 1))
