"""Runs moto with its clock six minutes behind, since an instance is not compared in its first five minutes.

Usage: moto_server.py -H HOST -p PORT
"""

import time

import moto.server
import time_machine

if __name__ == "__main__":
    time_machine.travel(time.time() - 6 * 60).start()
    moto.server.main()
