"""Run with `pulumi preview --policy-pack FOLDER`, in an environment that has poolwright[policy]."""

from pulumi_policy import PolicyPack

from poolwright.policy import policies

PolicyPack("poolwright", policies(budget_per_hour=50))
