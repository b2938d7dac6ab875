from tests.support import data

FILE = (
    "from airflow.sdk import DAG\nfrom helpers.words import WORDS\ndag = DAG('many_{0}', description=WORDS.get({0}))\n"
)


def test_an_edit_of_a_common_helper_reaches_just_the_dags_that_it_changes(team):
    def release(words):
        (team.dags / "helpers/words.py").write_text(f"WORDS = {words}")
        team.release_dags().succeeds()
        assert (
            data.sql("SELECT count(DISTINCT bundle_version) FROM dag WHERE dag_id LIKE 'many_%' AND NOT is_stale")
            == "1"
        )
        return data.sql(
            "SELECT dag_id, description FROM dag WHERE dag_id LIKE 'many_%' AND description <> '' ORDER BY 1"
        ).split()

    for number in range(40):
        (team.dags / f"many_{number}.py").write_text(FILE.format(number))
    assert release({}) == []
    assert release({3: "three", 39: "last"}) == ["many_3|three", "many_39|last"]
    assert release({3: "three", 7: "seven"}) == ["many_3|three", "many_7|seven"]
    (team.dags / "helpers/words.py").write_text("WORDS = []")
    team.release_dags().fails("dags/many_0.py:3", "dags/many_39.py:3")
