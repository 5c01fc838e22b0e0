"""A whole analysis in one module: the total weight of each layer, raised to a power."""

from daskmux.analyses.record import Analysis, Parameter
from daskmux.analyses.summary import Summary, Table
from daskmux.errors import real_number
from daskmux.network import Multiplex, checked_network, label_array
from daskmux.runtime.plan import Plan, Stage, Task, Variable, spans
from daskmux.runtime.runner import execute

POWER = Parameter("power", 1.0, "Raise each weight to this power.")
STRENGTH = Analysis(
    name="strength",
    version=1,
    purpose="Add up the weights of each layer.",
    module=__name__,
    parameters=(POWER,),
)


def strength(net, *, power=POWER.default, **run):
    parameters = {"power": real_number("power", power)}
    return execute(plan(STRENGTH.spec(parameters, checked_network(net).to_arrays())), **run)


def plan(spec):
    net = Multiplex.from_arrays(spec.inputs)
    power = spec.parameters["power"]
    tasks = [Task({"layer": layers}, args=(power,)) for layers in spans(len(net.layers), 2)]
    return Plan(
        spec,
        dims={"layer": label_array(net.layers)},
        variables={"total": Variable(("layer",), "f8", "sum of the weights", chunks={"layer": 2})},
        stages=[Stage("add", add_weights, writes=("total",), tasks=tasks)],
        shared=net,
    )


def add_weights(net, region, inputs, power):
    return {"total": [(net.weight[net.span(layer)] ** power).sum() for layer in region["layer"]]}


def summarize(result):
    columns = {"layer": result["layer"].values, "total": result["total"].values}
    return Summary(
        headline=f"The weights add up to {float(result['total'].sum()):g}.",
        tables=[Table.of_columns("Layers", columns)],
    )
