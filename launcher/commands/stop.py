"""`launcher stop` stops the motor and the running job."""

import argparse

from launcher.client.blocking import whole_reply
from launcher.commands.shared.job import job_id
from launcher.commands.shared.request import add_request_arguments, send_request
from launcher.protocol.requests import Stop


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--job", type=job_id, metavar="ID", help="only this job, which then can't start later"
    )
    add_request_arguments(parser)


def run(args: argparse.Namespace) -> int:
    return send_request(args, lambda launcher: (whole_reply(launcher, Stop, job=args.job), "Stopped."))
