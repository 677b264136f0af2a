from demur.symbolic.syntax.traversal import fold_graph, list_post_order


def test_fold_combines_each_shared_node_once_at_any_depth():
    combined = []

    def count_paths(node, path_counts):
        combined.append(node)
        return sum(path_counts) or 1

    assert fold_graph(5000, lambda node: [node - 1] * 2 if node else [], count_paths) == 2**5000
    assert combined == list(range(5001))


def test_fold_does_not_visit_a_node_that_has_a_result():
    assert fold_graph("a", {"a": "bb"}.__getitem__, lambda _, results: sum(results), {"b": 21}) == 42


def test_post_order_lists_children_first_from_left_to_right():
    graph = {"a": "bc", "b": "d", "c": "de", "d": "", "e": "", "f": "a"}
    assert "".join(list_post_order("af", graph.__getitem__)) == "dbecaf"
