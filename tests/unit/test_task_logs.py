"""Airflow's own supervisor and log route, with a mock store. tests/shared/logs.py has the real one."""

import pytest

from tests.support.probing import probe

MB = 1 << 20
HEADER = ["::group::Log message source details", "The log store: mixed", "::endgroup::"]


def with_our_logging(name, home):
    options = {
        "LOGGING_CONFIG_CLASS": "airflow_hybrid.logs.handlers.LOGGING_CONFIG",
        "BASE_LOG_FOLDER": f"{home}/spool",
    }
    return probe(name, home, **{f"AIRFLOW__LOGGING__{option}": value for option, value in options.items()})


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    return with_our_logging("log_writing", tmp_path_factory.mktemp("writing"))


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    return with_our_logging("log_reading", tmp_path_factory.mktemp("reading"))


def test_a_turn_that_begins_before_the_last_ones_upload_keeps_its_lines(written):
    assert written["overlapping_turns"] == ["first", "second"]


def test_turns_that_end_in_an_outage_are_sent_and_removed_after_it(written):
    assert written["triggers_in_an_outage"] == {"lines": ["first", "second"], "left": []}


def test_a_printed_line_of_18_mb_is_broken_between_words(written):
    seen = written["huge_printed_line"]
    assert seen.pop("peak") < 4 * MB
    assert seen == {"words": 2_000_000, "kinds": ["unbroken"], "last": "the end"}


def test_a_log_record_of_18_mb_gives_way_to_a_note(written):
    assert written["huge_record"]["lines"] == ["before", "A log record of over 1 MiB is left out.", "after"]
    assert written["huge_record"]["peak"] < 4 * MB


def test_on_a_nearly_full_disk_only_lines_that_cannot_be_sent_are_left_out(written):
    seen = written["nearly_full_disk"]
    assert seen["while_up"] == 100
    assert seen["taken"] < 300_000
    assert [line[:18] for line in seen["short"]] == ["Lines are left out", "why it failed", "again"]


def test_a_json_answer_is_one_page_of_a_log_of_60_mb(read):
    assert read["long_log"]["goes_on"]
    assert read["long_log"]["first"]["requests"] < 8
    assert read["long_log"]["first"]["peak"] < 20 * MB


def test_a_stream_is_all_of_a_running_tasks_log_in_little_memory(read):
    assert read["long_log"]["lines"] == 30_000
    assert read["long_log"]["whole"]["peak"] < 25 * MB


def test_following_a_log_costs_a_listing_and_what_is_new(read):
    seen = read["following"]
    assert (seen["new"], seen["with_token"]["requests"]) == (["new"], 2)
    assert (seen["shown"], seen["as_the_ui"]["requests"]) == (3 + 302, 2)
    assert seen["last"] == [["newer"], None]


def test_pages_give_each_line_of_many_turns_once_with_a_short_token(read):
    assert read["many_turns"]["lines"] == [f"{turn}.{line}" for turn in range(200) for line in (0, 1)]
    assert read["many_turns"]["longest_token"] < 2000
    assert read["many_turns"]["first_ends"].startswith("The log goes on")


def test_streams_are_merged_by_time_even_if_the_store_closes_idle_connections(read):
    assert read["mixed"] == [*HEADER, "a", "b", "c", "not JSON", "d"]


def test_a_stored_line_of_60_mb_is_cut(read):
    assert read["huge_line"]["lines"] == ["his line is too long to show.]", "after"]
    assert read["huge_line"]["peak"] < 20 * MB


def test_a_log_says_when_the_store_is_away(read):
    assert read["outage"] == [["The log store cannot be read: HTTP status 500"]] * 2
