{% macro is_package() %}
    {{ return(env_var('CLASSWATCH_COMMAND', '') == '') }}
{% endmacro %}

{# A table that the command fills, or else its default in models/package. #}
{% macro lookup(name, source_name='evaluator') %}
    {{ return(ref('classwatch', 'default_' ~ name) if is_package() else source(source_name, name)) }}
{% endmacro %}

{#
    A run tells dbt what its build holds, so that no time goes on what no model uses: weights, loss,
    repeats, late_labels, multilabel, confidence, top_k, and the optional averages by name.
    By hand, a build holds all.
#}
{% macro holds(feature) -%}
    {{ 'yes' if feature in (['weights', 'repeats'] if is_package() else var('classwatch_holds', [feature])) }}
{%- endmacro %}

{# The log's columns of one family (segment_1, segment_2, ...). The settings decide how many. #}
{% macro log_columns(family) %}
    {% set names = [] %}
    {% for name in (segment_slots() if is_package() else var('classwatch_slots', [])) if name.startswith(family ~ '_') %}
        {% do names.append(name) %}
    {% endfor %}
    {{ return(names) }}
{% endmacro %}

{# Makes a model incremental: it keeps its rows, but for those of the days in a lookup. With none, it only appends. #}
{% macro replaces(days) %}
    {% do config(materialized='classwatch_days', meta={'replaces': days}) %}
    {% do lookup(days) if days %}
{% endmacro %}
