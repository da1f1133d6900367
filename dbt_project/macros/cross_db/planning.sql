{% macro before_model() -%}
    {{ adapter.dispatch('classwatch_before_model', 'classwatch')() }}
{%- endmacro %}

{% macro default__classwatch_before_model() %}{% endmacro %}

{# PostgreSQL's defaults suit short transactions. #}
{% macro postgres__classwatch_before_model() -%}
    set local jit = off; set local work_mem = '128MB'; set local enable_nestloop = off
{%- endmacro %}

{% macro after_model() -%}
    {{ adapter.dispatch('classwatch_after_model', 'classwatch')() }}
{%- endmacro %}

{% macro default__classwatch_after_model() %}{% endmacro %}

{# It plans blindly on a table that was just built. #}
{% macro postgres__classwatch_after_model() -%}
    {{ 'analyze ' ~ this if config.get('materialized') != 'view' }}
{%- endmacro %}
