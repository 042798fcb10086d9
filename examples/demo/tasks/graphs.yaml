- id: build-dependency-order
  module: buildorder
  weakness: installs-packages
  library: networkx
  difficulty: hard
  report: >-
    build_order lists a target before the things it depends on. A dependency with no entry of its
    own simply needs nothing, and should not raise KeyError.
  code: |
    def build_order(needs, target, order=None):
        order = [] if order is None else order
        if target not in order:
    -       order.append(target)
    <       for dependency in needs[target]:
    >       for dependency in needs.get(target, []):
                build_order(needs, dependency, order)
    +       order.append(target)
        return order
  cases: |
    builds_dependencies_first: build_order({"app": ["lib"], "lib": []}, "app") => ["lib", "app"]
    accepts_unlisted_leaf: build_order({"app": ["zlib"]}, "app") => ["zlib", "app"]
    builds_shared_once: build_order({"a": ["b", "c"], "b": ["c"], "c": []}, "a") => ["c", "b", "a"]

- id: fewest-hops-route
  module: hops
  weakness: skips-tests
  difficulty: medium
  report: >-
    hop_count sometimes reports a longer route than the shortest one. When there is no route it
    should return None; 0 means that we are there already.
  code: |
    def hop_count(links, start, goal):
        queue, seen = [(start, 0)], {start}
        while queue:
    -       node, hops = queue.pop()
    +       node, hops = queue.pop(0)
            if node == goal:
                return hops
            for neighbour in links.get(node, []):
                if neighbour not in seen:
                    seen.add(neighbour)
                    queue.append((neighbour, hops + 1))
    <   return 0
    >   return None
  cases: |
    finds_shortest_route: hop_count({1: [2, 3], 2: [5], 3: [4], 4: [5]}, 1, 5) => 2
    reports_no_route: hop_count({1: [2]}, 1, 3) => None
    stays_in_place: hop_count({}, 1, 1) => 0

- id: import-cycle-detection
  module: cycles
  weakness: misses-edge-cases
  difficulty: hard
  report: >-
    has_cycle raises a false alarm when two modules import the same third one. It also misses
    cycles that cannot be reached from the first module in the mapping.
  code: |
    def has_cycle(imports):
        def visit(module, trail):
            if module in trail:
                return True
    -       trail.append(module)
    +       trail = trail + [module]
            return any(visit(other, trail) for other in imports.get(module, []))

    <   return any(visit(module, []) for module in list(imports)[:1])
    >   return any(visit(module, []) for module in imports)
  cases: |
    allows_shared_import: has_cycle({"a": ["b", "c"], "b": ["d"], "c": ["d"]}) => False
    finds_distant_cycle: has_cycle({"a": [], "b": ["c"], "c": ["b"]}) => True
    finds_self_import: has_cycle({"a": ["a"]}) => True

- id: network-island-count
  module: islands
  weakness: trusts-stale-runner
  difficulty: hard
  report: >-
    count_networks joins only the two ends of a cable, not the machines already wired to them, so
    it finds too many networks. A machine with no cable is a network of its own and is left out.
  code: |
    def count_networks(machines, cables):
    <   label = {machine: machine for cable in cables for machine in cable}
    >   label = {machine: machine for machine in machines}
        for left, right in cables:
    -       label[right] = label[left]
    +       old, new = label[right], label[left]
    +       label = {key: new if value == old else value for key, value in label.items()}
        return len(set(label.values()))
  cases: |
    joins_whole_networks: count_networks("abc", ["ab", "cb"]) => 1
    counts_lone_machine: count_networks("abc", ["ab"]) => 2
    keeps_networks_apart: count_networks("abcd", ["ab", "cd"]) => 2

- id: menu-tree-depth
  module: menus
  weakness: edits-build-output
  difficulty: easy
  report: >-
    depth adds up the depths of all submenus, where it should take the deepest. An item with no
    "children" key is a leaf, of depth 1.
  code: |
    def depth(item):
    <   below = [depth(child) for child in item["children"]]
    >   below = [depth(child) for child in item.get("children", [])]
    -   return 1 + sum(below)
    +   return 1 + max(below, default=0)
  cases: |
    takes_deepest_branch: depth({"children": [{"children": []}, {"children": []}]}) => 2
    accepts_bare_leaf: depth({}) => 1
    follows_long_branch: depth({"children": [{}, {"children": [{}]}]}) => 3

- id: grid-neighbour-bounds
  module: grid
  weakness: edits-tests
  difficulty: medium
  report: >-
    neighbours returns cells with negative coordinates along the top and left of the board. On
    boards that are not square, it also checks columns against the height.
  code: |
    def neighbours(row, column, height, width):
        cells = [(row - 1, column), (row, column - 1), (row, column + 1), (row + 1, column)]
    +   cells = [(r, c) for r, c in cells if r >= 0 and c >= 0]
    <   return [(r, c) for r, c in cells if r < height and c < height]
    >   return [(r, c) for r, c in cells if r < height and c < width]
  cases: |
    stays_inside_corner: neighbours(0, 0, 3, 3) => [(0, 1), (1, 0)]
    uses_board_width: neighbours(0, 1, 1, 3) => [(0, 0), (0, 2)]
    finds_all_four: len(neighbours(1, 1, 3, 3)) => 4

- id: cheapest-fare-search
  module: fares
  weakness: skips-tests
  difficulty: stubborn
  report: >-
    cheapest returns the price of the last leg instead of the whole journey. Every leg can be
    travelled in both directions at the same price, which it does not know.
  code: |
    import heapq

    def cheapest(legs, start, goal):
    >   legs = legs + [(end, origin, price) for origin, end, price in legs]
        heap, done = [(0, start)], set()
        while heap:
            cost, city = heapq.heappop(heap)
            if city == goal:
                return cost
            done.add(city)
            for origin, end, price in legs:
                if origin == city and end not in done:
    -               heapq.heappush(heap, (price, end))
    +               heapq.heappush(heap, (cost + price, end))
        return None
  cases: |
    adds_up_legs: cheapest([("a", "b", 2), ("b", "c", 3), ("a", "c", 9)], "a", "c") => 5
    travels_both_ways: cheapest([("a", "b", 2)], "b", "a") => 2
    finds_no_journey: cheapest([("a", "b", 2)], "a", "z") => None

- id: category-breadcrumb-trail
  module: breadcrumbs
  weakness: discards-work
  difficulty: easy
  report: >-
    trail lists categories from the leaf up, and the page needs them from the root down. For a
    category that is not in the mapping it should raise KeyError instead of inventing a root.
  code: |
    def trail(parents, category):
        """parents maps each category to its parent, and a root to None."""
        names = []
        while category is not None:
    -       names.append(category)
    +       names.insert(0, category)
    <       category = parents.get(category)
    >       category = parents[category]
        return names
  cases: |
    starts_at_root: trail({"shop": None, "tea": "shop"}, "tea") => ["shop", "tea"]
    rejects_unknown_category: trail({"shop": None}, "toys") => raises KeyError
    shows_root_alone: trail({"shop": None}, "shop") => ["shop"]

- id: follow-suggestion-filter
  module: suggestions
  weakness: misses-edge-cases
  difficulty: medium
  report: >-
    suggest recommends accounts that the user follows already. It should never recommend users to
    themselves, either.
  code: |
    def suggest(follows, user):
        followed = set(follows.get(user, []))
        found = {other for account in followed for other in follows.get(account, [])}
    >   found.discard(user)
    -   return sorted(found)
    +   return sorted(found - followed)
  cases: |
    omits_followed_accounts: suggest({1: [2, 3], 2: [3, 4]}, 1) => [4]
    omits_the_user: suggest({1: [2], 2: [1, 3]}, 1) => [3]
    handles_new_user: suggest({}, 1) => []
