dashboard_title: classwatch
slug: classwatch
published: true
position:
  DASHBOARD_VERSION_KEY: v2
  ROOT_ID:
    id: ROOT_ID
    type: ROOT
    children: [GRID_ID]
  GRID_ID:
    id: GRID_ID
    type: GRID
    parents: [ROOT_ID]
    children: [ROW-scorecard, ROW-alerts, ROW-trends, ROW-estimates, ROW-probabilities, ROW-classes, ROW-train_against_live]
  ROW-scorecard:
    id: ROW-scorecard
    type: ROW
    parents: [ROOT_ID, GRID_ID]
    children: [CHART-scorecard]
    meta: {background: BACKGROUND_TRANSPARENT}
  CHART-scorecard:
    id: CHART-scorecard
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-scorecard]
    children: []
    meta: {chartId: 1, uuid: 6fea87b3-6638-5e3c-b927-2219d94e9914, width: 12, height: 26}
  ROW-alerts:
    id: ROW-alerts
    type: ROW
    parents: [ROOT_ID, GRID_ID]
    children: [CHART-alerts]
    meta: {background: BACKGROUND_TRANSPARENT}
  CHART-alerts:
    id: CHART-alerts
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-alerts]
    children: []
    meta: {chartId: 7, uuid: dad9c2b3-f613-5042-bd59-4cfb55b1cd63, width: 12, height: 44}
  ROW-trends:
    id: ROW-trends
    type: ROW
    parents: [ROOT_ID, GRID_ID]
    children: [CHART-trends, CHART-class_trends]
    meta: {background: BACKGROUND_TRANSPARENT}
  CHART-trends:
    id: CHART-trends
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-trends]
    children: []
    meta: {chartId: 2, uuid: 19e3f06f-87b4-5e3c-acab-4f8aedc0ecb6, width: 6, height: 48}
  CHART-class_trends:
    id: CHART-class_trends
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-trends]
    children: []
    meta: {chartId: 3, uuid: f732ba43-8029-5c00-829d-194fc1751cef, width: 6, height: 48}
  ROW-estimates:
    id: ROW-estimates
    type: ROW
    parents: [ROOT_ID, GRID_ID]
    children: [CHART-estimates]
    meta: {background: BACKGROUND_TRANSPARENT}
  CHART-estimates:
    id: CHART-estimates
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-estimates]
    children: []
    meta: {chartId: 9, uuid: b84d6e19-52c7-5f3a-8d20-6a9e1f7c03b5, width: 12, height: 40}
  ROW-probabilities:
    id: ROW-probabilities
    type: ROW
    parents: [ROOT_ID, GRID_ID]
    children: [CHART-probabilities]
    meta: {background: BACKGROUND_TRANSPARENT}
  CHART-probabilities:
    id: CHART-probabilities
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-probabilities]
    children: []
    meta: {chartId: 8, uuid: dd507425-f53c-5690-8e12-642ccf686140, width: 12, height: 40}
  ROW-classes:
    id: ROW-classes
    type: ROW
    parents: [ROOT_ID, GRID_ID]
    children: [CHART-classes, CHART-confusion]
    meta: {background: BACKGROUND_TRANSPARENT}
  CHART-classes:
    id: CHART-classes
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-classes]
    children: []
    meta: {chartId: 4, uuid: 93dc7363-9678-5c94-bcfb-b8e84831d56a, width: 6, height: 68}
  CHART-confusion:
    id: CHART-confusion
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-classes]
    children: []
    meta: {chartId: 5, uuid: c00ada2e-1b3b-5ec1-8d72-912f0371230f, width: 6, height: 68}
  ROW-train_against_live:
    id: ROW-train_against_live
    type: ROW
    parents: [ROOT_ID, GRID_ID]
    children: [CHART-train_against_live]
    meta: {background: BACKGROUND_TRANSPARENT}
  CHART-train_against_live:
    id: CHART-train_against_live
    type: CHART
    parents: [ROOT_ID, GRID_ID, ROW-train_against_live]
    children: []
    meta: {chartId: 6, uuid: 031bc725-9fdf-5699-8e76-a8b205d54c13, width: 12, height: 44}
metadata:
  cross_filters_enabled: false
  native_filter_configuration:
  - id: NATIVE_FILTER-model_name
    type: NATIVE_FILTER
    filterType: filter_select
    name: Model
    description: The scorecard and the alerts ignore this filter.
    targets:
    - datasetUuid: 02c40123-f2ad-5947-b4ee-10492d77f630
      column: {name: model_name}
    controlValues: {enableEmptyFilter: true, multiSelect: false, creatable: false, defaultToFirstItem: true, sortAscending: true}
    cascadeParentIds: []
    scope:
      rootPath: [ROOT_ID]
      excluded: [1, 7]
    requiredFirst: true
    defaultDataMask:
      extraFormData: {}
      filterState: {}
  - id: NATIVE_FILTER-model_version
    type: NATIVE_FILTER
    filterType: filter_select
    name: Version
    description: '* pools every version but the shadow ones.'
    targets:
    - datasetUuid: 02c40123-f2ad-5947-b4ee-10492d77f630
      column: {name: model_version}
    controlValues: {enableEmptyFilter: true, multiSelect: false, creatable: false, defaultToFirstItem: false, sortAscending: true}
    cascadeParentIds: [NATIVE_FILTER-model_name]
    scope:
      rootPath: [ROOT_ID]
      excluded: [7]
    defaultDataMask:
      extraFormData:
        filters:
        - col: model_version
          op: IN
          val: ['*']
      filterState:
        value: ['*']
  - id: NATIVE_FILTER-segment
    type: NATIVE_FILTER
    filterType: filter_select
    name: Segment
    description: '* is all rows.'
    targets:
    - datasetUuid: 02c40123-f2ad-5947-b4ee-10492d77f630
      column: {name: segment}
    controlValues: {enableEmptyFilter: true, multiSelect: false, creatable: false, defaultToFirstItem: false, sortAscending: true}
    cascadeParentIds: [NATIVE_FILTER-model_name]
    scope:
      rootPath: [ROOT_ID]
      excluded: [7]
    defaultDataMask:
      extraFormData:
        filters:
        - col: segment
          op: IN
          val: ['*']
      filterState:
        value: ['*']
  - id: NATIVE_FILTER-period
    type: NATIVE_FILTER
    filterType: filter_select
    name: Period
    description: A window pools the counts of its days.
    targets:
    - datasetUuid: 02c40123-f2ad-5947-b4ee-10492d77f630
      column: {name: period}
    controlValues: {enableEmptyFilter: true, multiSelect: false, creatable: false, defaultToFirstItem: false, sortAscending: true}
    cascadeParentIds: []
    scope:
      rootPath: [ROOT_ID]
      excluded: [7]
    defaultDataMask:
      extraFormData:
        filters:
        - col: period
          op: IN
          val: [7d]
      filterState:
        value: [7d]
uuid: 470d03ee-7650-5d29-9d01-33ec53063ce7
version: 1.0.0
