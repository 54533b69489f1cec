from tests.samples import quick_run, random_graph


def test_consistency_makes_the_guesses_for_unlabelled_nodes_surer():
    graph = random_graph(nodes=60, edges=90)
    plain, consistent = (
        quick_run(graph, "gcn", epochs=30, validation_share=0, test_share=0.8, consistency=weight)
        for weight in (0, 5)
    )
    assert consistent.predictions.max(axis=1).mean() > plain.predictions.max(axis=1).mean()
