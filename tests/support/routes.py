"""Small inputs take the routes of large ones when the thresholds between routes are moved."""

from dendrum.geometry import search
from dendrum.geometry.metric import SQUARES


def always_walk(monkeypatch):
    monkeypatch.setattr(search, "_BLOCKS_ALWAYS_WALKED", 10**9)


def always_scan(monkeypatch):
    monkeypatch.setattr(search, "_BLOCKS_ALWAYS_WALKED", 0)
    monkeypatch.setattr(search, "STEP_COST", 10**9)


def always_screened(monkeypatch):
    always_scan(monkeypatch)
    monkeypatch.setattr(search, "_can_screen", lambda index, queries, blocks, count: index.metric.form == SQUARES)
    monkeypatch.setattr(search, "_SCREENED_AT_ONCE", 10**9)


def always_in_packets(monkeypatch):
    always_walk(monkeypatch)
    monkeypatch.setattr(search, "_MOST_NEIGHBORS_FOR_PACKETS", 10**9)
    monkeypatch.setattr(search, "_packets_pay", lambda index, rules, queries: not rules.outsiders)


def always_in_quads(monkeypatch):
    always_walk(monkeypatch)
    monkeypatch.setattr(search, "_quads_pay", lambda index, rules, queries: True)


SEARCH_ROUTES = {
    "walk": always_walk,
    "quads": always_in_quads,
    "packets": always_in_packets,
    "scan": always_scan,
    "screen": always_screened,
}
