"""What MD5 in several chains must give."""

import hashlib
import subprocess

BLOCK = 512


def chained_md5(data, chains):
    if chains == 1:
        return subprocess.run(["md5sum"], input=data, capture_output=True, check=True).stdout.split()[0].decode()
    blocks = [data[at : at + BLOCK] for at in range(0, len(data), BLOCK)]
    digests = [hashlib.md5(b"".join(blocks[chain::chains])).digest() for chain in range(chains)]
    return hashlib.md5(b"".join(digests)).hexdigest()
