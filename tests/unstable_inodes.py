"""Usage: unstable_inodes.py DIRECTORY MOUNT_POINT

Mounts a read-only view of DIRECTORY in which every lookup gives a new inode, as Docker Desktop's
shared directories do. It runs until MOUNT_POINT is unmounted.
"""

import os
import sys
from pathlib import Path

import pyfuse3
import trio


class UnstableInodes(pyfuse3.Operations):
    def __init__(self, root):
        super().__init__()
        self.paths = [None, root]  # By inode. The root's is 1.

    async def getattr(self, inode, ctx=None):
        try:
            status = self.paths[inode].stat()
        except OSError as error:
            raise pyfuse3.FUSEError(error.errno) from error
        attributes = pyfuse3.EntryAttributes()
        attributes.st_ino = inode
        attributes.st_mode = status.st_mode
        attributes.st_size = status.st_size
        attributes.entry_timeout = attributes.attr_timeout = 0
        return attributes

    async def lookup(self, parent_inode, name, ctx=None):
        self.paths.append(self.paths[parent_inode] / os.fsdecode(name))
        return await self.getattr(len(self.paths) - 1)

    async def opendir(self, inode, ctx):
        return inode

    async def readdir(self, fh, start_id, token):
        names = sorted(os.listdir(bytes(self.paths[fh])))
        for next_id, name in enumerate(names[start_id:], start_id + 1):
            if not pyfuse3.readdir_reply(token, name, await self.lookup(fh, name), next_id):
                break

    async def open(self, inode, flags, ctx):
        return pyfuse3.FileInfo(fh=inode)

    async def read(self, fh, off, size):
        return self.paths[fh].read_bytes()[off : off + size]


pyfuse3.init(UnstableInodes(Path(sys.argv[1])), sys.argv[2], {"ro", "allow_other"})
trio.run(pyfuse3.main)
