"""Usage: python find.py SCENE TEMPLATE"""

import sys

import eigentrack

with eigentrack.Client() as client:
    for match in client.matcher.find(sys.argv[1], sys.argv[2], angles=(-30, 30)):
        print(match.x, match.y, match.angle, match.score)
