table_name: classwatch_probabilities
description: One row per slice that is not provisional. The figures are null for a model that logs no scores.
schema: classwatch
sql: |
  select
      slices.model_name,
      slices.model_version,
      case when slices.segment_name = '*' then '*' else slices.segment_name || ' = ' || slices.segment_value end as segment,
      slices.period,
      slices.period_end,
      fact.roc_auc,
      fact.average_precision,
      fact.ece
  from fct_scorecard as slices
  left join (select * from fct_probability_metrics where label = '*') as fact
      using (model_name, model_version, segment_name, segment_value, period, period_end)
  where not slices.is_provisional
main_dttm_col: period_end
columns:
- {column_name: model_name, type: TEXT, verbose_name: Model}
- {column_name: model_version, type: TEXT, verbose_name: Version}
- {column_name: segment, type: TEXT, verbose_name: Segment}
- {column_name: period, type: TEXT, verbose_name: Period}
- {column_name: period_end, type: DATE, verbose_name: Period end, is_dttm: true}
- {column_name: roc_auc, type: DOUBLE PRECISION}
- {column_name: average_precision, type: DOUBLE PRECISION}
- {column_name: ece, type: DOUBLE PRECISION}
metrics:
- {metric_name: the_roc_auc, verbose_name: ROC-AUC, expression: case when count(*) = 1 then max(roc_auc) end}
- {metric_name: the_average_precision, verbose_name: Average precision, expression: case when count(*) = 1 then max(average_precision) end}
- {metric_name: the_ece, verbose_name: Calibration error, expression: case when count(*) = 1 then max(ece) end}
uuid: 44974edd-d5cc-5ad9-86df-2ce93820f364
database_uuid: f2be26a9-d438-58c8-a5f4-e9246563e03b
version: 1.0.0
