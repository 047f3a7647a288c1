-- Each campaign's day has a row, whose net is the spend less the fee of the statement that was loaded last.

with latest as (

    select
        campaign_id,
        spend_date,
        arg_max(spend_cents - coalesce(platform_fee_cents, 0), loaded_at) as net_cents
    from {{ source('ads', 'spend') }}
    group by campaign_id, spend_date

)

select latest.*
from latest
left join {{ ref('stg_ads__spend') }} as staged
    on latest.campaign_id = staged.campaign_id and latest.spend_date = staged.spend_date
where staged.net_spend_dollars * 100 is distinct from latest.net_cents
