with refunds as (

    select * from {{ ref('stg_helpdesk__refunds') }}

)

select
    date_trunc('month', requested_at) as requested_in,
    sum(refund_dollars) as refunded,
    count(*) filter (where refund_dollars is null) as unsettled
from refunds
group by requested_in
