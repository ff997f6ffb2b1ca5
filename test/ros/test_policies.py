from support.networks import score_in_environment

from rackinsert_ros.control.learned import POLICY


def test_a_policy_has_the_same_trial_over_ros_as_in_the_environment(launch):
    run = launch(suite="contact", controller=POLICY, seed=4, record="none")
    run.succeeds()
    assert run.outcomes == ["inserted"]
    assert run.trials == [score_in_environment(POLICY, seed=4)]
