{#
    dbt's own incremental strategies leave stale rows when a day or a class vanishes, and --full-refresh
    would drop days that no source can give back.
#}
{% materialization classwatch_days, default %}
    {% set table = this.incorporate(type='table') %}
    {% set is_built = adapter.dispatch('classwatch_is_built', 'classwatch')(table) %}
    {% set is_by_hand = not is_package() and var('classwatch_holds', none) is none %}
    {{ run_hooks(pre_hooks) }}
    {% if not is_built %}
        {% call statement('main') %}{{ create_table_as(false, table, sql) }}{% endcall %}
    {% elif is_by_hand %}
        {# The lookups are those of an earlier run, and may belong to any of its steps. #}
        {% call noop_statement('main', 'KEPT') %}{% endcall %}
    {% else %}
        {% set columns = adapter.get_column_schema_from_query(get_empty_subquery_sql('select * from ' ~ table)) %}
        {% set order = config.meta_get('stored_order') %}
        {% set rows %}
            select {{ columns | map(attribute='column') | join(', ') }} from ({{ sql }}) as arriving
            {{ 'order by ' ~ order if order }}
        {% endset %}
        {% do adapter.dispatch('classwatch_replace', 'classwatch')(table, is_replaced(), rows) %}
    {% endif %}
    {{ run_hooks(post_hooks) }}
    {% do apply_grants(table, config.get('grants'), should_revoke=is_built) %}
    {% do adapter.commit() %}
    {{ return({'relations': [table]}) }}
{% endmaterialization %}

{# A test on the table as `held`. Its range of days lets an engine skip the rest of history. #}
{% macro is_replaced() %}
    {% set days = config.meta_get('replaces') and lookup(config.meta_get('replaces')) %}
    {% set first, last = run_query('select min(day), max(day) from ' ~ days)[0] if days else (none, none) %}
    {% set day = 'held.period_end' if config.meta_get('windowed') else 'held.day' %}
    {% if first %}
        {{ day }} between date '{{ first }}' and date '{{ last }}' and exists (
            select 1 from {{ days }} as days where days.model_name = held.model_name and days.day = {{ day }}
        )
    {% else %}
        false
    {% endif %}
{% endmacro %}

{% macro default__classwatch_is_built(table) %}
    {{ return(load_cached_relation(table) is not none) }}
{% endmacro %}

{% macro default__classwatch_replace(table, is_replaced, rows) %}
    {% call statement('main') %}
        delete from {{ table }} as held where {{ is_replaced }};
        insert into {{ table }} {{ rows }}
    {% endcall %}
{% endmacro %}

{# A table that a publication covers refuses deletes, unless it has a replica identity. #}
{% macro postgres__classwatch_replace(table, is_replaced, rows) %}
    {% if run_query("select 1 from pg_class where oid = cast('" ~ table ~ "' as regclass) and relreplident = 'd'") %}
        {% call statement() %}alter table {{ table }} replica identity full{% endcall %}
    {% endif %}
    {% do default__classwatch_replace(table, is_replaced, rows) %}
{% endmacro %}

{# Parquet tables cannot delete. The next edition appears only once it is whole, and then takes the table's place. #}
{% macro spark__classwatch_replace(table, is_replaced, rows) %}
    {% if run_query('select 1 from ' ~ table ~ ' as held where ' ~ is_replaced ~ ' limit 1') %}
        {% call statement('main') %}
            create table {{ table }}__next as
            select * from {{ table }} as held where not ({{ is_replaced }})
            union all ({{ rows }})
        {% endcall %}
        {% do swap_in(table) %}
    {% else %}
        {% call statement('main') %}insert into {{ table }} {{ rows }}{% endcall %}
    {% endif %}
{% endmacro %}

{% macro spark__classwatch_is_built(table) %}
    {% set is_cut_short = adapter.get_relation(table.database, table.schema, table.identifier ~ '__next') is not none %}
    {% do swap_in(table) if is_cut_short %}
    {{ return(is_cut_short or default__classwatch_is_built(table)) }}
{% endmacro %}

{% macro swap_in(table) %}
    {% call statement() %}drop table if exists {{ table }}{% endcall %}
    {% call statement() %}alter table {{ table }}__next rename to {{ table }}{% endcall %}
{% endmacro %}
