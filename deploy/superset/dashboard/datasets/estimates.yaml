table_name: classwatch_estimates
description: One row per slice, for the model's primary average. An estimate that is in doubt is left blank.
schema: classwatch
sql: |
  select
      fact.model_name,
      fact.model_version,
      case when fact.segment_name = '*' then '*' else fact.segment_name || ' = ' || fact.segment_value end as segment,
      fact.period,
      fact.period_end,
      case when fact.basis = 'labels' then fact.f1 end as exact_f1,
      case when fact.basis <> 'labels' and fact.doubt is null then fact.f1 end as estimated_f1,
      case when fact.basis <> 'labels' and fact.doubt is null then fact.f1_lower end as f1_lower,
      case when fact.basis <> 'labels' and fact.doubt is null then fact.f1_upper end as f1_upper
  from fct_estimates as fact
  inner join dim_models as models on fact.model_name = models.model_name and fact.average = models.primary_average
main_dttm_col: period_end
columns:
- {column_name: model_name, type: TEXT, verbose_name: Model}
- {column_name: model_version, type: TEXT, verbose_name: Version}
- {column_name: segment, type: TEXT, verbose_name: Segment}
- {column_name: period, type: TEXT, verbose_name: Period}
- {column_name: period_end, type: DATE, verbose_name: Period end, is_dttm: true}
- {column_name: exact_f1, type: DOUBLE PRECISION}
- {column_name: estimated_f1, type: DOUBLE PRECISION}
- {column_name: f1_lower, type: DOUBLE PRECISION}
- {column_name: f1_upper, type: DOUBLE PRECISION}
metrics:
- {metric_name: the_exact_f1, verbose_name: 'F1, fully labelled', expression: case when count(*) = 1 then max(exact_f1) end}
- {metric_name: the_estimated_f1, verbose_name: 'F1, estimated', expression: case when count(*) = 1 then max(estimated_f1) end}
- {metric_name: the_f1_lower, verbose_name: 'Estimate, lower end', expression: case when count(*) = 1 then max(f1_lower) end}
- {metric_name: the_f1_upper, verbose_name: 'Estimate, upper end', expression: case when count(*) = 1 then max(f1_upper) end}
uuid: 7c1f0b52-3a4e-5d08-9b61-0e5a8c2d47f3
database_uuid: f2be26a9-d438-58c8-a5f4-e9246563e03b
version: 1.0.0
