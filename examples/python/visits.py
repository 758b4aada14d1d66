"""Counts visits and reads a report with redis-py. ../README.md says how to run it."""

import logging
import os
import sys
from dataclasses import dataclass
from typing import Any

import redis

Client = redis.Redis | redis.RedisCluster


class DaysExpired(Exception):
    """Some of the period's days are no longer kept, so a count would be too low."""


@dataclass
class Report:
    """The totals of the days that are kept. A number that is not known is None, never 0."""

    visitors: int | None
    views: int | None
    expired_days: list[str]


@dataclass
class Day:
    date: str
    visitors: int | None
    views: int | None
    status: str


def add_visits(client: Client, series: str, visitors: list[str]) -> None:
    client.execute_command("UV.ADD", series, "*", *visitors)


def count_visitors(client: Client, series: str, period: str) -> int | None:
    """Returns None if nothing was recorded in the period. May raise DaysExpired."""
    try:
        count: int | None = client.execute_command("UV.COUNT", series, period)
    except redis.ResponseError as error:
        if str(error).startswith("EXPIRED"):
            raise DaysExpired(str(error)) from error
        raise
    return count


def read_report(client: Client, series: str, period: str) -> Report:
    reply = client.execute_command("UV.REPORT", series, period)
    # RESP2 sends a map as a flat list of names and values.
    fields = reply if isinstance(reply, dict) else dict(zip(reply[::2], reply[1::2]))
    return Report(fields["visitors"], fields["views"], fields["expired-days"])


def read_trend(client: Client, series: str, period: str) -> list[Day]:
    return [Day(*row) for row in client.execute_command("UV.TREND", series, period, "DAY")]


def show(number: int | None) -> str:
    return "-" if number is None else str(number)


def print_report(client: Client, series: str, period: str) -> None:
    report = read_report(client, series, period)
    try:
        visitors = count_visitors(client, series, period)
        print(f"Visitors: {show(visitors)}, views: {show(report.views)}")
    except DaysExpired:
        expired = " ".join(report.expired_days)
        print(f"Visitors: at least {report.visitors or 0}, expired days: {expired}")
    for day in read_trend(client, series, period):
        print(f"{day.date} {show(day.visitors):>8} {show(day.views):>8}  {day.status}")


def connect() -> Client:
    host, port = os.environ.get("FOOTFALL_ADDRESS", "127.0.0.1:6379").rsplit(":", 1)
    options: dict[str, Any] = {
        "username": os.environ.get("FOOTFALL_USER"),
        "password": os.environ.get("FOOTFALL_PASSWORD"),
        "decode_responses": True,
    }
    match os.environ.get("FOOTFALL_MODE"):
        case "cluster":
            # redis-py 4 would print each error that it raises, even one that is caught.
            logging.getLogger("redis.cluster").addHandler(logging.NullHandler())
            return redis.RedisCluster(host, int(port), **options)
        case "sentinel":
            login = {"password": os.environ.get("FOOTFALL_SENTINEL_PASSWORD")}
            sentinel = redis.Sentinel([(host, int(port))], sentinel_kwargs=login)
            primary: Client = sentinel.master_for("uv", **options)
            return primary
        case _:
            return redis.Redis(host, int(port), **options)


def main() -> None:
    prefix = os.environ.get("FOOTFALL_PREFIX", "")
    match sys.argv[1:]:
        case ["add", series, *visitors] if visitors:
            add_visits(connect(), prefix + series, visitors)
        case ["report", series, period]:
            print_report(connect(), prefix + series, period)
        case _:
            sys.exit("Usage: visits.py add SERIES VISITOR... | report SERIES PERIOD")


if __name__ == "__main__":
    main()
