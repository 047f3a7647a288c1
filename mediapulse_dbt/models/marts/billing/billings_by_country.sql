with invoices as (

    select * from {{ ref('stg_billing__invoices') }}

),

subscribers as (

    select * from main.stg_billing__subscribers

)

select
    coalesce(subscribers.country, 'unknown') as country,
    count(distinct invoices.subscriber_id) as subscribers,
    sum(invoices.amount) as billed
from invoices
inner join subscribers on invoices.subscriber_id = subscribers.subscriber_id
group by subscribers.country
