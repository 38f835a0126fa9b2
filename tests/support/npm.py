import fcntl
import subprocess


def install(folder):
    """Fetches what the folder's package.json names, unless that has been done."""
    with (folder / "package.json").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # tests run side by side
        if not (folder / "node_modules/.package-lock.json").exists():  # npm writes this last
            options = ["--no-audit", "--no-fund", "--no-package-lock", "--prefer-offline"]
            subprocess.run(["npm", "install", *options], cwd=folder, check=True)
